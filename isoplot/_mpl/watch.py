"""An artist can't keep a copy of a black box, so it watches for its values to change."""

from collections.abc import Sequence

import numpy as np

from .._arguments import Limits
from .._errors import warn
from .._field.model import Model


class Watch:
    def __init__(self, model: Model, box: Sequence[Limits]) -> None:
        self._model, self._box = model, box
        self._values = self._sample()

    def warns_of_change(self) -> bool:
        before, self._values = self._values, self._sample()
        has_changed = not np.allclose(self._values, before, 1e-6, 0, equal_nan=True)
        if has_changed:
            warn(
                "f can't be traced, and its values have changed since it was plotted; if it reads "
                "a loop variable, bind that (lambda x, y, a=a: ...) or pass it in params="
            )
        return has_changed

    def _sample(self) -> np.ndarray:
        return self._model.fingerprint(self._box) if self._model.whole.black_boxes else np.empty(0)
