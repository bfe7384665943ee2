"""Three dimensions, as arrays: camera, march and shade."""
