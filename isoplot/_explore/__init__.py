"""The explorer: a figure with sliders, zoom, a readout and equations that can be edited."""
