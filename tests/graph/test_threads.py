"""Nodes and pictures may be made in any thread."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from isoplot._graph.node import X, Y, apply


def test_threads_that_build_one_formula_get_one_node():
    def build(_):
        return [apply("sin", X * (k + 0.12345)) + Y for k in range(3000)]

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            first, *others = pool.map(build, range(4))
    finally:
        sys.setswitchinterval(interval)
    assert all(other == first for other in others)


def test_a_thread_that_outlives_the_main_one_can_draw():
    script = """
import threading, isoplot
isoplot.render("x = y", (0, 1), (0, 1))
def late():
    threading.main_thread().join()
    print(isoplot.render("x = y", (0, 1), (0, 1), size=(1920, 1080)).max())
    print(isoplot.raymarch("x^2 + y^2 + z^2 = 1", size=(800, 600)).shade().max())
threading.Thread(target=late).start()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["1.0", "255"], done.stderr
