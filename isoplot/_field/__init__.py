"""The one interface to f: its public wrappers, and its values, slopes and bounds in a view."""
