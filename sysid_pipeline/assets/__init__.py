"""Robot files: USD, MJCF and URDF in, an identified USD layer and exports out. Units convert here."""
