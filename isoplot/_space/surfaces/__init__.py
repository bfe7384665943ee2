"""What a formula puts in a box: surfaces with their octrees, and space curves."""
