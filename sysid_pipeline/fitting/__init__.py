"""Parameter families, the one definition of residual and cost, and the optimizers."""
