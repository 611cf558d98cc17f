"""Newton and PhysX, whose pins conflict with ours, as worker processes in environments of their own."""
