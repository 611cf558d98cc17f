# @package phases.servo
parameters:
  friction: {}
  viscous: {}
  damping: {when: useful}
  armature: {}
  delay: {}
  stiffness: {when: useful}  # where the gain comes from the asset
  motor: {when: gain_register}  # where the log states the servo's own register
solver: {optimizer: auto, seed: 0}
