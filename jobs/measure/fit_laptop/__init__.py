"""Fits the weights that `laptop` ships with, for messages and charts."""
