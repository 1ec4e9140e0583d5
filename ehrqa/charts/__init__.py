"""From questions and notes to cases: whose notes, which version, and which sentences."""
