# An Isaac Sim topic map, which is accepted as it is. docs/logs.md has our own, shorter format.
time_field: header.stamp
joint_names: [panda_joint1, panda_joint2, panda_joint3, panda_joint4, panda_joint5, panda_joint6, panda_joint7]
position_topic: /joint_trajectory_controller/controller_state
position_fields: [feedback.positions, actual.positions]
velocity_topic: /joint_trajectory_controller/controller_state
velocity_fields: [feedback.velocities, actual.velocities]
command_topic: /joint_trajectory_controller/controller_state
command_fields: [reference.positions, desired.positions]
torque_topic: /joint_trajectory_controller/controller_state
torque_fields: [feedback.effort, actual.effort]
torque_semantics: link_side
