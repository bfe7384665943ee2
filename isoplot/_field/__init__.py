"""The one interface to f: its public wrappers, and its values, gradients and bounds in a view."""
