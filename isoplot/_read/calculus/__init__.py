"""Derivatives and integrals as nodes, for text and for SymPy."""
