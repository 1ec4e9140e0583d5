"""Bytes to notes and questions."""
