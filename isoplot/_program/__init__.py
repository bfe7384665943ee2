"""A graph made ready to run: values, slopes and bounds, on NumPy or XLA."""
