"""How a model is compared with a log: by replaying its commands, or by the torque that its motion takes."""
