"""From selected sentences to a cited answer."""
