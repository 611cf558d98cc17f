time:
  field: timestamp
  unit: us
position:
  source: state_motor.csv
  field: positions
position_command:
  source: control.csv
  field: positions
joints:
  - shoulder_pan
  - shoulder_lift
  - elbow_flex
  - wrist_flex
  - wrist_roll
  - null  # the jaw is not logged as an angle
