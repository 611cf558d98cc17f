"""Errors, findings, storage and events: what every layer needs, and nothing about robots."""
