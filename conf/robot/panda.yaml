path: data/panda/panda_friction.usda
controller:
  feedforward: gravity  # a Panda carries its own weight
