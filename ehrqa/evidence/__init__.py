"""Which sentences answer the question."""
