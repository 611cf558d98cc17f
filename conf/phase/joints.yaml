# @package phases.joints
parameters:
  friction: {}
  viscous: {}
  armature: {}
  stiffness: {when: no_gains}  # only where neither the asset nor the log gives any
  damping: {when: no_gains}
solver: {optimizer: auto, seed: 0}
