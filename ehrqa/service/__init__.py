"""A clinic's shared queue: its store, its HTTP interface and its page."""
