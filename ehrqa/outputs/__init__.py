"""A finished run in the formats that other programs read."""
