"""Speed and scale benchmarks. docs/results.md has the commands and the results."""
