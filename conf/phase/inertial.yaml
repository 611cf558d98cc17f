# @package phases.inertial
parameters:
  inertia: {}  # mass, centre of mass and tensor of each moving link, held near the source's by a prior
  friction: {}
  viscous: {}
  armature: {}
solver: {optimizer: auto, seed: 0}
