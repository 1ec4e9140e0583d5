"""Cited draft answers to patients' questions from their health records."""

__version__ = "0.1.0"
