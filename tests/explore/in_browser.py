"""Use the explorer in JupyterLab, through Chromium, and save screenshots in the given folder.

`make test-browser` runs this. It starts a server of its own on loopback, and stops it at the end.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

PATIENCE = 90  # seconds, for any one step
OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
SERVER = [
    "--ip=127.0.0.1",
    "--no-browser",
    "--allow-root",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]

STILL = 'import isoplot\nisoplot.explore("y = x");'
# After each draw the kernel writes down what the figure holds, and where its parts are.
LIVE = """\
%matplotlib widget
import pathlib, json, isoplot
ex = isoplot.explore("y = a sin(b x)", xlim=(-5, 5), ylim=(-4.6, 4.6))
def write(event):
    state = {"xlim": ex.ax.get_xlim(), "kind": ex.ax.name, "moving": ex._is_moving}
    state |= {name: slider.val for name, slider in ex.sliders.items()}
    state |= {"words": " ".join(text.get_text() for text in ex.figure.texts if text.get_visible())}
    parts = {"graph": ex.ax, "box": ex.figure.axes[1], "slider": ex.sliders["a"].ax}
    state |= {name: ax.get_position().bounds for name, ax in parts.items()}
    pathlib.Path("draft").write_text(json.dumps(state))
    pathlib.Path("draft").replace("state.json")
ex.figure.canvas.mpl_connect("draw_event", write);"""


def wait_for(find, what):
    end = time.monotonic() + PATIENCE
    while not (found := find()):
        if time.monotonic() > end:
            sys.exit(f"failed: {what}")
        time.sleep(0.2)
    print("ok:", what)
    return found


@contextmanager
def jupyter(folder):
    """The address of a notebook on a new server, which keeps all of its files in `folder`."""
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, [STILL, LIVE])))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, folder / "explorer.ipynb")
    token = secrets.token_hex()
    names = "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    environment |= dict.fromkeys(names, str(folder / "home")) | {"JUPYTER_TOKEN": token}
    command = [sys.executable, "-m", "jupyterlab", *SERVER, "--log-level=ERROR"]
    with subprocess.Popen(command, cwd=folder, env=environment) as server:
        try:
            (about,) = wait_for(lambda: [*folder.glob("home/jpserver-*-open.html")], "a server")
            url = json.loads(Path(str(about).replace("-open.html", ".json")).read_text())["url"]
            yield f"{url}lab/tree/explorer.ipynb?token={token}"
        finally:
            server.terminate()


def play(page, folder, shots):
    def state():
        path = folder / "state.json"
        return json.loads(path.read_text()) if path.exists() else {}

    def see(what, holds):
        wait_for(lambda: state() and holds(state()) and not state()["moving"], what)
        page.wait_for_timeout(1000)  # for the picture to arrive
        page.screenshot(path=shots / f"{what.replace(' ', '-')}.png")

    def move(part, across, up, steps=1):
        (left, bottom, width, height), box = state()[part], canvas.bounding_box()
        x, y = left + across * width, 1 - bottom - up * height
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=steps)

    def drag(part, start, end):
        move(part, start, 0.5)
        page.mouse.down()
        move(part, end, 0.5, steps=20)
        page.wait_for_timeout(100)  # the page holds back the last of a quick run of moves
        page.mouse.up()

    def retype(old, new):
        move("box", 0.95, 0.5)
        page.mouse.down()
        page.mouse.up()
        for key in ["Backspace"] * len(old) + [*new, "Enter"]:
            page.keyboard.press(key)

    expect(page.get_by_text("| Idle")).to_be_visible(timeout=PATIENCE * 1000)
    page.locator(".jp-Cell .jp-InputPrompt").first.click()
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".jp-OutputArea img")).to_be_visible(timeout=PATIENCE * 1000)
    expect(page.locator(".jp-OutputArea").first).to_contain_text("%matplotlib widget")
    page.screenshot(path=shots / "still.png")
    page.keyboard.press("Control+Enter")
    canvas = page.locator(".jupyter-matplotlib-canvas-div canvas").last
    canvas.scroll_into_view_if_needed()
    see("start", lambda now: now["a"] == 1)
    canvas.scroll_into_view_if_needed()
    drag("slider", 0.55, 0.65)
    see("slider", lambda now: now["a"] == 3)
    move("graph", 0.66, 0.82)
    see("readout", lambda now: "(π/2, 3)" in now["words"])
    page.mouse.wheel(0, -100)
    see("zoom", lambda now: -5 < now["xlim"][0] < now["xlim"][1] < 5)
    drag("graph", 0.7, 0.3)
    see("pan", lambda now: now["xlim"][1] > 6)
    page.keyboard.press("h")
    see("home", lambda now: now["xlim"] == [-5, 5])
    retype("sin(b x)", "sine(x)")
    see("mistake", lambda now: "unknown name 'sine'" in now["words"])
    retype("sine(x)", "- k x^2")
    see("edit", lambda now: "k" in now and "unknown" not in now["words"])
    retype("", " + z^2")
    see("surface", lambda now: now["kind"] == "3d")
    expect(page.locator("[data-mime-type$=stderr]")).to_have_count(0)


def main(shots):
    if not (chromium := os.environ.get("CHROMIUM") or shutil.which("chromium")):
        sys.exit("Chromium is not on the PATH; install it, or set CHROMIUM to its path")
    shots.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name, jupyter(Path(name)) as url, sync_playwright() as p:
        browser = p.chromium.launch(executable_path=chromium, args=OFFLINE)
        page = browser.new_page(viewport={"width": 1500, "height": 1100})
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(url)
        try:
            play(page, Path(name), shots)
        finally:
            page.screenshot(path=shots / "last.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
