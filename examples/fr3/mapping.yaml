joints: [fr3_joint1, fr3_joint2, fr3_joint3, fr3_joint4, fr3_joint5, fr3_joint6, fr3_joint7]
time: {rate: 50}
position: qpos
velocity: qvel
position_command: qdes
