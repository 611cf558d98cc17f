# @package _global_
# A joint behind a harmonic or planetary gear: joint terms and the drive, then the gear's friction, then its play.
defaults:
  - /phase: [joints, drive, delay, gears, transmission]

campaign: [joints, drive, delay, gears, transmission]

phases:
  drive: {retry: [joints]}
  delay: {retry: [joints]}
