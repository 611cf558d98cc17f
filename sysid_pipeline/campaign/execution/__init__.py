"""Running DVC and its stages as processes."""
