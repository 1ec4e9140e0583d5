"""The paper's experiments, from one set of votes."""
