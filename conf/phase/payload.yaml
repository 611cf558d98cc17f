# @package phases.payload
parameters:
  payload: {}  # on an arm's last link; say `links: [NAME]` for another
  friction: {}
  viscous: {}
  armature: {}
  stiffness: {when: no_gains}
  damping: {when: no_gains}
solver:
  search: true
  search_without: [mass, com, inertia]  # the links are taken to be known, or the load could not be told from them
gate: {joint_worsen_percent: 25}
