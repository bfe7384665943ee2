"""The `isoplot` command: starting it, and telling its user what went wrong in one message."""

import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from .._util.errors import IsoplotWarning
from .options import parse_options

_BAD_INPUT, _FAILED, _INTERRUPTED, _BROKEN_PIPE = 2, 1, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command with the given arguments, and return its exit status."""
    try:
        options = parse_options(sys.argv[1:] if argv is None else argv)
        from .run import run  # only now, so that --help loads none of the libraries

        with _warnings_reported():
            run(options)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes on exit
        return _BROKEN_PIPE
    except (TypeError, ValueError, OSError, MemoryError) as error:
        _report("error", str(error) or "out of memory; ask for a smaller --size or fewer --frames")
        return _BAD_INPUT if isinstance(error, TypeError | ValueError) else _FAILED
    return 0


@contextmanager
def _warnings_reported() -> Iterator[None]:
    """Report each kind of warning once, at the end, though every frame of an animation gives it."""
    seen: dict[str, str] = {}

    def keep(message: Warning | str, *_: object, **__: object) -> None:
        seen.setdefault("".join(filter(str.isalpha, str(message))), str(message))

    with warnings.catch_warnings():
        warnings.simplefilter("always", IsoplotWarning)
        warnings.showwarning = keep
        yield
    for message in seen.values():
        _report("warning", message)


def _report(kind: str, message: str) -> None:
    shown = "".join(c if c.isprintable() or c == "\n" else "?" for c in message)
    print(f"isoplot: {kind}: {shown}", file=sys.stderr)
