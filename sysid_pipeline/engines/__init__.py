"""Rollouts: replay an experiment's commands on a batch of candidate dynamics."""
