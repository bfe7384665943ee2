import signal
import sys

import pytest


@pytest.fixture(autouse=True, scope="session")
def hears_ctrl_c():
    """A shell's background job starts with Ctrl-C ignored, and passes that on to its children."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def no_earlier_frames():
    """Frames of other tests would count toward a compile, and so choose this one's ray caster."""
    if kernel := sys.modules.get("isoplot._space.raymarch.kernel"):
        kernel._earlier.cache_clear()
