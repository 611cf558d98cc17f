"""Motions to record next."""
