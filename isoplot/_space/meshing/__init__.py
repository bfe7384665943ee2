"""From the cells of an octree to triangles."""
