"""How motors turn joints: through a constant matrix, or through rods and other closed loops."""
