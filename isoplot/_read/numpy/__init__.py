"""Reading NumPy code, by calling it on symbols that record what is done to them."""
