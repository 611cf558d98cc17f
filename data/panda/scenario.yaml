# The simulated robot behind the demo's log. Only the `generate` stage reads this; the fit never does.
truth:
  friction:  # N m
    panda_joint1: 0.62
    panda_joint2: 0.85
    panda_joint3: 0.54
    panda_joint4: 0.71
    panda_joint5: 0.38
    panda_joint6: 0.29
    panda_joint7: 0.24
  damping:  # N m s/rad
    panda_joint1: 7.5
    panda_joint2: 8.5
    panda_joint3: 5.65
    panda_joint4: 6.4
    panda_joint5: 2.35
    panda_joint6: 2.65
    panda_joint7: 1.4
centre: {panda_joint2: -0.4, panda_joint4: -2.0, panda_joint6: 1.8, panda_joint7: 0.8}
multisines: [20, 12]  # seconds: one to train on, then one at other frequencies
highest_frequency: 2.5
reach: 0.4
speed: 1.2
acceleration: 10
lull: 0.1  # mostly slow, which shows friction, with one fast burst, which shows damping
rate: 30
timestep: 0.0005  # a quarter of the fit's
noise: {position: 1.0e-4, velocity: 5.0e-3, effort: 0.02}
effort_meaning: link
commands_early: 0.536
epoch: 1780000000
