"""Small tools that every package may use: argument checks, errors, arrays and progress."""
