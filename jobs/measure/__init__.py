"""Benchmarks, recordings, and the scripts that fit or build what the package ships."""
