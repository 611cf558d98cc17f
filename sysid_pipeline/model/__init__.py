"""Frozen data types and the mathematics that every other layer shares. All numbers are SI."""
