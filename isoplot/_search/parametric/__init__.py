"""The search in one dimension, for parametric curves, polar curves and graphs."""
