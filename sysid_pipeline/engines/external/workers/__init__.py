"""Scripts that run in the engines' own environments. They import nothing from this package."""
