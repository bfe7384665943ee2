"""The matplotlib artists."""
