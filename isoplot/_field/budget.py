"""How much work a picture may take. Every evaluation of f is counted, and nothing is timed."""

import math

CALL = 1000  # steps that one NumPy call is worth, however few its items

_STEPS = 1.2e10  # each about a nanosecond, for a picture of up to 1920 x 1080
_PIXELS = 1920 * 1080
_RESERVE = 0.3  # of the budget, for drawing from samples what bounds have left undecided


class Budget:
    def __init__(self, pixels: float = 0, effort: float = 1) -> None:
        self.effort = effort
        self.values = math.inf  # that a black box may be asked for
        self.asked = 0
        self.for_items = 0.0  # the steps so far that would grow with the points or boxes of a call
        self._spare_values = 0.0
        self.renew(pixels)

    def renew(self, pixels: float) -> None:
        """Begin another picture."""
        self.total = self.steps = self.effort * _STEPS * max(pixels / _PIXELS, 1)

    def limit_values(self, most: float, spare: float) -> None:
        """Cap a black box's values. `spare` is what a plain look at every pixel would take."""
        self.values, self._spare_values = min(self.values, most), max(self._spare_values, spare)

    @property
    def is_spent(self) -> bool:
        return self.steps < 0 or self.asked > self.values

    @property
    def is_low(self) -> bool:
        """Whether it is time to stop refining, and to make do with a sample a pixel."""
        return self.steps < _RESERVE * self.total or self.lacks_values

    @property
    def lacks_values(self) -> bool:
        return self.asked > self.values - self._spare_values
