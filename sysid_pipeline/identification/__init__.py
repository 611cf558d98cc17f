"""What a log means, which model it supports, and how sure each value is."""
