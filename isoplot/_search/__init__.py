"""Cells in any dimension: culling, splitting, roots, poles, and sampling on a budget."""
