"""The files that JupyterLite shows: the book's pages, and the assignments."""

import hashlib
import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

from shrinkbook.saving import write_whole
from shrinkbook.site.lite.jupyterlite import write_json
from shrinkbook.site.sources import files_in

KERNELSPEC = {
    "name": "python",
    "display_name": "Python (Pyodide)",
    "language": "python",
}
TEXT = (".md", ".py", ".csv")


def write_contents(
    lite: Path, book: Path, pages: list[Path], assignments: Path
) -> None:
    """Write the `pages` in `book`, and the student copies in `assignments`."""
    files = {
        page.relative_to(book).as_posix(): page.read_bytes()
        for page in pages
        if page.is_relative_to(book)
    }
    for file in files_in(assignments):
        files[file.relative_to(assignments.parent).as_posix()] = file.read_bytes()

    shown, index = lite / "files", lite / "api" / "contents"
    for folder in (shown, index):
        shutil.rmtree(folder, ignore_errors=True)
    for name, content in files.items():
        is_notebook = name.endswith(".ipynb")
        write_whole(shown / name, not_yet_run(content) if is_notebook else content)
    folders = [shown, *filter(Path.is_dir, shown.rglob("*"))]
    listings = [(up.relative_to(shown) / "all.json").as_posix() for up in folders]
    write_json(index / "listings.json", listings)  # for bar.js
    for folder, name in zip(folders, listings, strict=True):
        listing = {
            "content": [_entry(path, shown) for path in sorted(folder.iterdir())]
        }
        write_json(index / name, listing)


def not_yet_run(source: bytes) -> bytes:
    """The notebook without outputs, stamped so that bar.js can tell a new edition."""
    notebook = json.loads(source)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    text = json.dumps([cell["source"] for cell in notebook["cells"]])
    edition = hashlib.sha256(text.encode()).hexdigest()[:12]
    notebook["metadata"].pop("widgets", None)
    notebook["metadata"].update(kernelspec=KERNELSPEC, edition=edition)
    return json.dumps(notebook).encode()


def _entry(path: Path, shown: Path) -> dict[str, object]:
    """Describe a file or folder as Jupyter's contents API does."""
    kind = "notebook" if path.suffix == ".ipynb" else "file"
    changed = datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat()
    return {
        "name": path.name,
        "path": path.relative_to(shown).as_posix(),
        "type": "directory" if path.is_dir() else kind,
        "mimetype": "text/plain" if path.suffix in TEXT else "application/octet-stream",
        "size": path.stat().st_size,
        "created": changed,
        "last_modified": changed,
        "writable": True,
    }
