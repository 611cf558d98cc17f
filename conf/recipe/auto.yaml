# @package _global_
# Start from the joints' own terms, and add what else the logs support.
defaults:
  - /phase: [joints, drive, delay, masses]

campaign: [joints]

phases:
  joints:
    parameters:
      motor: {when: gain_register}  # where the log states a servo's own register
    solver:
      search: true
      search_without: []  # families that the search may not add, such as [backlash, com]
    gate: {joint_worsen_percent: 25}
