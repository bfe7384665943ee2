"""The plane: curves, regions, and the pixels that show them."""
