"""The window or the box that shows f, where the user gave none."""
