"""The values that a fit can change: their families, bounds, starts, ties and priors."""
