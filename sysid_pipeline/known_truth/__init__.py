"""Simulated robots whose true values are known, written apart from the engines so that they can test them."""
