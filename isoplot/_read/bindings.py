"""A callable as it was when it was read, though the names that it reads are later given new values.

Python looks such names up at each call, so functions that are made in a loop would all be the last.
"""

from collections.abc import Iterator
from functools import partial
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from .._util.types import AnyFunction
from .jax.scope import is_forked, without_jax

_UNSET = object()


class _Name(NamedTuple):
    """A name that a function reads, in its closure's cell or else in its module."""

    function: AnyFunction
    name: str
    cell: CellType | None

    def value(self) -> object:
        if self.cell is None:
            return self.function.__globals__.get(self.name, _UNSET)
        try:
            return self.cell.cell_contents
        except ValueError:
            return _UNSET


class Binding:
    """Calls f itself while its names keep their values, and after that a copy with the old ones."""

    def __init__(self, f: AnyFunction, changed: dict[str, object] | None = None) -> None:
        self.f = f
        self._copy: AnyFunction | None = None
        names, changed = _names_in(f, set()), changed or {}
        self._bound = [(name, changed.get(name.name, name.value())) for name in names]

    def __call__(self, /, *args: Any, **named: Any) -> Any:
        if is_forked():
            return without_jax(partial(self._call, args, named))
        return self._call(args, named)

    def _call(self, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        if not self._bound:
            return self.f(*args, **named)
        if self._changed():
            self._copy = self._copy or _Copier(self._bound).copy_of(self.f)
            return self._copy(*args, **named)
        try:
            return self.f(*args, **named)
        finally:
            if own := self._changed():  # by f itself, as a counter or a cache is
                self._bound = [pair for pair in self._bound if pair[0].name not in own]

    def __reduce__(self) -> tuple[Any, ...]:
        return Binding, (self.f, self._changed())

    def _changed(self) -> dict[str, object]:
        return {name.name: old for name, old in self._bound if name.value() is not old}


def _names_in(f: object, seen: set[FunctionType]) -> Iterator[_Name]:
    """The names that f reads, and that the functions of its closure and its own module read."""
    while isinstance(f, partial | np.vectorize):
        f = f.func if isinstance(f, partial) else f.pyfunc
    if not isinstance(f, FunctionType) or f in seen:
        return
    seen.add(f)
    cells = dict(zip(f.__code__.co_freevars, f.__closure__ or (), strict=True))
    for name in (_Name(f, key, cells.get(key)) for key in [*cells, *_global_names(f.__code__)]):
        if (value := name.value()) is not _UNSET and not isinstance(value, ModuleType):
            yield name
            if name.cell or getattr(value, "__globals__", f.__globals__) is f.__globals__:
                yield from _names_in(value, seen)


def _global_names(code: CodeType) -> list[str]:
    inner = (_global_names(part) for part in code.co_consts if isinstance(part, CodeType))
    return list(dict.fromkeys(sum(inner, list(code.co_names))))


class _Copier:
    """Copies functions, and gives their names the values that were bound."""

    def __init__(self, bound: list[tuple[_Name, object]]) -> None:
        self._bound, self._copies = bound, dict[FunctionType, FunctionType]()

    def copy_of(self, f: Any) -> Any:
        if isinstance(f, partial):
            return partial(self.copy_of(f.func), *f.args, **f.keywords)
        if isinstance(f, np.vectorize):
            plain = self.copy_of(f.pyfunc)
            return np.vectorize(plain, f.otypes, excluded=f.excluded, signature=f.signature)
        own = [pair for pair in self._bound if pair[0].function is f]
        if not own or f in self._copies:
            return self._copies[f] if own else f
        fresh = {name.name: CellType() for name, _ in own if name.cell}
        pairs = zip(f.__code__.co_freevars, f.__closure__ or (), strict=True)
        cells = tuple(fresh.get(*pair) for pair in pairs)
        new = FunctionType(f.__code__, dict(f.__globals__), f.__name__, f.__defaults__, cells)
        new.__kwdefaults__, self._copies[f] = f.__kwdefaults__, new
        for name, old in own:
            if name.cell:
                fresh[name.name].cell_contents = self.copy_of(old)
            else:
                new.__globals__[name.name] = self.copy_of(old)
        return new
