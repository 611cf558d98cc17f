"""What is said of a finished fit: its intervals, how far to trust it, and what to do next."""
