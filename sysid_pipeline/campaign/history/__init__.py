"""Finished runs. Each is a value: its config, the digests of its inputs, and all that it produced."""
