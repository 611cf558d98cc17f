# @package _global_
# For a robot on the ground: the joints from recordings in the air (`base: fixed`), then its load from those that stand.
defaults:
  - /phase: [joints]

campaign: [joints, load]

robot:
  base: free

phases:
  joints:
    residuals: {base: fixed}
    solver: {search: true}
    gate: {joint_worsen_percent: 25}
  load:
    parameters:
      payload: {components: [mass, x, y, z]}  # on the base
    residuals: {base: free}
