"""What one channel of a log shows alone."""
