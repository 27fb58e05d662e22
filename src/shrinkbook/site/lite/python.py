"""The browser's Python: Pyodide, and the packages that the site adds to it."""

import hashlib
import json
import tempfile
import zipfile
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from shrinkbook.saving import write_whole, zipped
from shrinkbook.site import BookError
from shrinkbook.site.lite.jupyterlite import KERNEL, installed_extension, write_json
from shrinkbook.site.wheel import write_wheel

VERSION = "0.27.7"
OFFICIAL = f"https://cdn.jsdelivr.net/pyodide/v{VERSION}/full/"
RELEASE = f"https://github.com/pyodide/pyodide/releases/tag/{VERSION}"
MEGABYTES = 45  # what a first run downloads, from a host that compresses

LOCK = "pyodide-lock.json"
RUNTIME = ("pyodide.js", "pyodide.asm.js", "pyodide.asm.wasm", "python_stdlib.zip")
AT_START = ("micropip", "ipython", "matplotlib", "scipy", "joblib", "threadpoolctl")
ON_IMPORT = ("pandas", "scikit-learn")  # all that these need is there from the start
FROM_KERNEL = ("ipykernel", "piplite", "pyodide_kernel")
# These are plain Python, so the installed copies will do.
FROM_HERE = (
    *("lazy-loader", "comm", "ipywidgets", "anywidget", "psygnal", "typing-extensions"),
    *("openpyxl", "et-xmlfile", "tifffile"),
)
COMPILED = (".pyc", ".so", ".pyd")


def write_packages(lite: Path) -> None:
    """Write packages.zip, which start.js unpacks into Pyodide's site-packages."""
    files = {}
    for name in FROM_HERE:
        for file in distribution(name).files or []:
            if file.suffix not in COMPILED and not {"..", "tests"} & set(file.parts):
                files[file.as_posix()] = file.read_binary()
    kernel = installed_extension(KERNEL) / "static" / "pypi"
    wheels = [next(kernel.glob(f"{name}-*.whl")) for name in FROM_KERNEL]
    with tempfile.TemporaryDirectory() as scratch:
        for wheel in (*wheels, write_wheel(Path(scratch))):
            with zipfile.ZipFile(wheel) as archive:
                files |= {name: archive.read(name) for name in archive.namelist()}
    write_whole(lite / "packages.zip", zipped(files))


def write_settings(lite: Path) -> None:
    """Tell start.js where Pyodide is: on the site, if it has a copy."""
    home = "pyodide/" if (lite / "pyodide" / LOCK).exists() else OFFICIAL
    settings = {"pyodide": home, "packages": AT_START, "later": ON_IMPORT}
    write_json(lite / "python.json", settings | {"megabytes": MEGABYTES})


def needed_packages(folder: Path) -> dict[str, Any]:
    """Check that `folder` holds our Pyodide; return its lock file, cut to our needs."""
    advice = f"unpack pyodide-{VERSION}.tar.bz2, from {RELEASE}, and name its folder"
    for name in (LOCK, *RUNTIME):
        if not (folder / name).is_file():
            raise BookError(f"{folder} has no {name}: {advice}")
    lock = json.loads((folder / LOCK).read_bytes())
    if (found := lock["info"]["version"]) != VERSION:
        raise BookError(f"{folder} holds Pyodide {found}: {advice}")
    needed, waiting = {}, [*AT_START, *ON_IMPORT]
    while waiting:
        name = waiting.pop().replace("_", "-").lower()
        if name not in needed:
            entry = needed[name] = lock["packages"].get(name)
            file = folder / entry["file_name"] if entry else None
            if not file or not file.is_file():
                raise BookError(f"{folder} lacks the package {name}: {advice}")
            if hashlib.sha256(file.read_bytes()).hexdigest() != entry["sha256"]:
                raise BookError(f"{file} is damaged: {advice}")
            waiting += entry["depends"]
    return lock | {"packages": needed}


def copy_pyodide(folder: Path, lite: Path) -> None:
    """Serve Pyodide from the site: copy what the book needs of it from `folder`."""
    lock, copy = needed_packages(folder), lite / "pyodide"
    for name in (*RUNTIME, *(e["file_name"] for e in lock["packages"].values())):
        write_whole(copy / name, (folder / name).read_bytes())
    write_json(copy / LOCK, lock)  # last, since it marks a whole copy
    write_settings(lite)
