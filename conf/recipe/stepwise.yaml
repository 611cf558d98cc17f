# @package _global_
# Open one group of families at a time, and keep it only if held-out error falls.
defaults:
  - /phase: [joints, drive, delay, masses]

campaign: [joints, drive, delay, masses]

# The joints' own terms can be rejected merely because the drive or the delay was still wrong.
phases:
  drive: {retry: [joints]}
  delay: {retry: [joints]}
