"""Bytes to questions, notes and keys."""
