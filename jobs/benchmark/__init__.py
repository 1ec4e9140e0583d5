"""Speed and scale benchmarks. docs/speed.md has the commands and the results."""
