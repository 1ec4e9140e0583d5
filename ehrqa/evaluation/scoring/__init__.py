"""Scores as the ArchEHR-QA shared task computes them."""
