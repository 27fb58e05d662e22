"""Unpack JupyterLite, with the extensions that the book needs and no others.

`jupyter lite build` would do, but takes longer than a whole rebuild may.
"""

import json
import shutil
import tarfile
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_path

from shrinkbook.saving import write_whole
from shrinkbook.site import BookError

STATIC = Path(__file__).with_name("static")
KERNEL = "@jupyterlite/pyodide-kernel-extension"
EXTENSIONS = (KERNEL, "@jupyter-widgets/jupyterlab-manager", "anywidget")
OTHER_APPS = ("consoles", "doc", "edit", "notebooks", "repl", "tree")
OUR_BAR = """
<link rel="icon" href="favicon.ico" />
<link rel="stylesheet" href="../bar.css" />
<script type="module" src="../bar.js"></script>
"""

# start.js brings the kernel's own packages. Naming them here stops a second install.
BROUGHT = ["micropip", "piplite", "ipykernel", "comm", "pyodide_kernel", "ipython"]
NOT_NEEDED = ["ssl", "sqlite3", "jedi"]
SETTINGS = {
    "appName": "shrinkbook",
    "exposeAppInBrowser": True,  # to bar.js
    "litePluginSettings": {
        f"{KERNEL}:kernel": {
            "pyodideUrl": "./start.js",
            "loadPyodideOptions": {"packages": BROUGHT + NOT_NEEDED},
        }
    },
    "settingsOverrides": {
        # Draw every cell, so that the browser can search them and explorers stay put.
        "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
        "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
    },
}


def write_json(path: Path, content: object) -> None:
    write_whole(path, json.dumps(content, ensure_ascii=False).encode("utf-8"))


def installed_extension(name: str) -> Path:
    """The folder of an installed JupyterLab extension."""
    for folder in map(Path, jupyter_path("labextensions", name)):
        if folder.is_dir():
            return folder
    raise BookError(f'{name} is missing. In your clone, run: pip install ".[book]"')


def write_app(lite: Path) -> None:
    """Write JupyterLab, its extensions, its settings and our scripts to `lite`."""
    core = distribution("jupyterlite-core")
    packed = core.locate_file(f"jupyterlite_core/jupyterlite-app-{core.version}.tgz")
    with tarfile.open(str(packed), "r|gz") as archive:
        for member in archive:
            name = member.name.removeprefix("package/")
            is_used = not name.endswith(".map") and name.split("/")[0] not in OTHER_APPS
            if is_used and (file := archive.extractfile(member)):
                write_whole(lite / name, file.read())
    shutil.copytree(STATIC, lite, dirs_exist_ok=True)
    page = lite / "lab" / "index.html"
    html = page.read_text(encoding="utf-8").replace("</head>", f"{OUR_BAR}</head>")
    page.write_text(html, encoding="utf-8")

    config = json.loads((lite / "jupyter-lite.json").read_bytes())
    config["jupyter-config-data"] |= SETTINGS
    config["jupyter-config-data"]["federated_extensions"] = _copy_extensions(lite)
    write_json(lite / "jupyter-lite.json", config)
    english = {"en": {"displayName": "English", "nativeName": "English"}}
    write_json(lite / "api/translations/all.json", {"data": english, "message": ""})
    write_json(lite / "api/translations/en.json", {"data": {}, "message": ""})


def _copy_extensions(lite: Path) -> list[dict[str, Any]]:
    """Copy the extensions and list their settings. Return how to load each."""
    entries: list[dict[str, Any]] = []
    settings: list[dict[str, Any]] = []
    no_maps = shutil.ignore_patterns("*.map")
    for name in EXTENSIONS:
        source, copy = installed_extension(name), lite / "extensions" / name
        shutil.copytree(source, copy, ignore=no_maps, dirs_exist_ok=True)
        about = json.loads((source / "package.json").read_bytes())
        entries.append({"name": name, **about["jupyterlab"]["_build"]})
        for file in sorted((source / "schemas" / name).glob("*.json")):
            schema = json.loads(file.read_bytes())
            setting = {"id": f"{name}:{file.stem}", "version": about["version"]}
            settings.append(setting | {"schema": schema, "raw": "{}", "settings": {}})
    write_json(lite / "build/schemas/all_federated.json", settings)
    return entries
