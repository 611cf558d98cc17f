"""`sysid rehearse`: a user's policy in closed loop."""
