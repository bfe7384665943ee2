"""The public functions that give arrays and geometry."""
