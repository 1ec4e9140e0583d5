"""Measuring a run against labels: scores, calibration and the paper's experiments."""
