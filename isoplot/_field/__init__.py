"""f as the user gave it, read into a graph: its sources, relations and gradients."""
