"""Artifacts to pictures and HTML. Nothing here simulates."""
