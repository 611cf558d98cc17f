"""Play a designed motion on a robot. The player and the drivers import nothing of ours, so any Python can run them."""
