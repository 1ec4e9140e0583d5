"""Reading clinical English: shorthand, quantities and drug names."""
