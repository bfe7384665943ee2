"""The matplotlib artists. This is the only code that knows Axes."""
