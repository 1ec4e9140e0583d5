"""A note's text to sentences."""
