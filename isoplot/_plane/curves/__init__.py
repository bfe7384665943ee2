"""From the cells of a quadtree to segments, polylines and intersections."""
