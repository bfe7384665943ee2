"""2D pictures as arrays: cull, land, stroke, regions, polylines and framing."""
