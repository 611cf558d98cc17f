# @package phases.drive_calibration
parameters:
  friction: {}
  stiffness: {when: useful}
  damping: {when: useful}
  gain: {when: logged_gains}  # takes their place where the log gives the gains
solver: {optimizer: auto, seed: 0}
