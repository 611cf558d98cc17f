# @package phases.drive
refit: true  # fit again, jointly, whatever earlier phases had accepted
parameters:
  gain: {when: logged_gains}  # where the log gives the gains, or commands effort outright
  stiffness: {when: useful}  # where the gains come from the asset
  damping: {when: useful}
solver: {optimizer: auto, seed: 0}
gate: {cost_falls_percent: 2}  # more parameters must earn their place
