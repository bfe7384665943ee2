"""Other graphs with the same meaning: the canonical form, factors, blends and logarithms."""
