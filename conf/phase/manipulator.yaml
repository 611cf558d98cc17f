# @package phases.manipulator
parameters:
  friction: {}
  viscous: {}
  armature: {}
  stiffness: {when: useful}
  damping: {when: useful}
  gain: {when: logged_gains}
  mass: {}
  com: {}
solver: {optimizer: auto, seed: 0}
