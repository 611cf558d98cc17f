"""The source of generated modules. `python_module.joined` copies it into an export.

These files need none of this package. Their relative imports name one another, and are dropped when they are joined.
"""
