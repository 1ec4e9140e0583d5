"""Cases in, cases out. No Ray and no files, so a batch and `ask` share them."""
