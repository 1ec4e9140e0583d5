"""Input formats to cases."""
