"""Reading SymPy expressions."""
