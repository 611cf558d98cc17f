# The campaign. `sysid run KEY=VALUE` overrides any key for one run; docs/reference.md lists them all.
defaults:
  - robot: panda
  - recording: [demo]
  - recipe: demo
  - _self_

align: auto  # none, auto, or the seconds by which to move commands later
simulation:
  engine: auto  # auto, mujoco, featherstone, newton or physx
  timestep: auto  # seconds, or the asset's own
waive: []  # codes of error findings that should not block the solve
