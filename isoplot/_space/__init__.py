"""Three dimensions: the search for a surface, the rays cast at it, its shading and its mesh."""
