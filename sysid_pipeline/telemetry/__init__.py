"""Logs: readers, mappings, clocks and chunks. Units convert here."""
