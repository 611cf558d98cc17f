"""Measurements, as ratios from one run. `make benchmarks` runs them all."""
