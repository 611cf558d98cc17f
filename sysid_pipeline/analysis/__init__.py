"""Checks, alignment, scoring, gates, identifiability, intervals and excitation."""
