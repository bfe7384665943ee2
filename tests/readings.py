"""What a text or a SymPy expression is read into, for tests that look at its graph."""

from isoplot._field.formula import read


def reading(f, params=None, variables=None):
    return read(f, params, variables).reading
