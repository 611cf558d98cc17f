"""Play a designed motion on a robot. `playing` and the drivers import nothing of ours, to run in its own Python."""
