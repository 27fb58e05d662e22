"""A live JupyterLab for the tests, with settings of its own."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

OPTIONS = ["--no-browser", "--allow-root", "--port=0", "--expose-app-in-browser"]
IDLE = """window.jupyterapp?.shell.currentWidget?.sessionContext
  ?.session?.kernel?.status === 'idle'"""


@contextmanager
def jupyterlab(folder, *command):
    """Run `python -m command` in `folder`, and yield the address that it prints."""
    own = {f"JUPYTER_{kind}_DIR": str(folder / kind) for kind in ("CONFIG", "DATA")}
    with subprocess.Popen(
        [sys.executable, "-m", *command, *OPTIONS],
        cwd=folder,
        env=os.environ | own,
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            found = (re.search(r"http://127\S+token=\w+", x) for x in server.stderr)
            yield next(filter(None, found)).group()
        finally:
            server.terminate()
            server.communicate()


def run_all(browser, address):
    """Open the notebook at `address` and run it. Return the page and its errors."""
    page = browser.new_page(viewport={"width": 1280, "height": 1600})
    page.set_default_timeout(90_000)
    errors = []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.goto(address)
    page.wait_for_function(IDLE)
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    return page, errors
