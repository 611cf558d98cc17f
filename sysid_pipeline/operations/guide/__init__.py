"""What the guided page does to a folder, as calls that return data. conf/ is the only state."""
