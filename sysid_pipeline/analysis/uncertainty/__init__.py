"""How well the data determines each fitted value."""
