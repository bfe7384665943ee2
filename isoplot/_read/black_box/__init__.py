"""Functions that can't be traced: how they are called, and how their values are kept."""
