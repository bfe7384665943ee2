"""Cells in any dimension: culling, splitting, roots, poles, sampling on a budget, and framing."""
