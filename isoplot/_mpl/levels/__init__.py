"""`contour` and `contourf`, and their artists."""
