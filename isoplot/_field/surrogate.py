"""What a search may ask of the interpolant that has taken a costly f's place in a graph."""

from abc import ABC, abstractmethod

from .._util.types import Array, Mask


class Surrogate(ABC):
    """The NumPy form of an operation. A steep root of f has a gentle slope in it."""

    @property
    @abstractmethod
    def spacing(self) -> float:
        """A share of the window. Samples this close together show all that the first ones did."""

    @abstractmethod
    def rules_out(self, *corners: Array) -> Mask:
        """Whether it meets no level in each box, whose corners lie along the leading axes."""
