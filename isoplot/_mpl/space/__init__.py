"""`plot3d`, and its artist on ordinary or 3D Axes."""
