"""The laws that turn commands and state into motor effort: joint PD, Cartesian impedance, or the user's."""
