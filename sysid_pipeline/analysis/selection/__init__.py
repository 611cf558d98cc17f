"""Which model the data supports, and what to try next."""
