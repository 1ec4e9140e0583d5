"""The phases on Ray Data, and the run folder that they write."""
