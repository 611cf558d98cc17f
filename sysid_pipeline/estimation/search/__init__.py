"""Which effects the log supports."""
