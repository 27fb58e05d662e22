"""Find the book's sources, and copy them for a reader.

The *originals* are those of a clone, or those that came with the package. A reader
experiments in a *copy*, which no build reads unless it starts inside that copy.
"""

import os
import shutil
from pathlib import Path

from shrinkbook.course import MASTERS, assign
from shrinkbook.saving import whole_folder, write_whole
from shrinkbook.site import BookError

PACKAGE = Path(__file__).resolve().parents[1]
SETTINGS = ("_toc.yml", "_config.yml")
READERS_COPY = "my-shrinkbook"
ASSIGNMENTS = Path("book", "assignments")
UNFINISHED = ".shrinkbook-unfinished"  # lies in a copy while it is being written


def files_in(folder: Path) -> list[Path]:
    """List the files under `folder`, without hidden ones, caches or student copies."""
    found = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [
            name
            for name in folders
            if not name.startswith((".", "_")) and name != ASSIGNMENTS.name
        ]
        found += [Path(parent, name) for name in files if not name.startswith(".")]
    return sorted(found)


def shipped_book() -> Path:
    """The book that came with the package: inside a wheel, or around a clone's src."""
    in_wheel = PACKAGE / "_book"
    return in_wheel if in_wheel.is_dir() else PACKAGE.parents[1]


def local_book(folder: Path) -> Path | None:
    """The clone or copy that `folder` is in, if any."""
    return next(filter(_is_book, (folder, *folder.parents)), None)


def _is_book(root: Path) -> bool:
    config = root / "_config.yml"
    return config.is_file() and b"shrinkbook.site" in config.read_bytes()


def _is_clone(root: Path) -> bool:
    return (root / "src" / "shrinkbook").is_dir()


def copy_sources(root: Path, target: Path, *, update: bool = False) -> None:
    """Add the pages and settings that `target` lacks; `update` those that differ."""
    for file in [*files_in(root / "book"), *(root / name for name in SETTINGS)]:
        copy, content = target / file.relative_to(root), file.read_bytes()
        if not copy.exists() or (update and copy.read_bytes() != content):
            write_whole(copy, content)


def add_assignments(folder: Path) -> None:
    """Give `folder` each student copy that it lacks."""
    if MASTERS.is_dir():
        assign(folder)
        return
    # The wheel from a website has no masters, and brings the copies ready made.
    for ready in (shipped_book() / ASSIGNMENTS).glob("*"):
        if not (folder / ready.name).exists():
            with whole_folder(folder / ready.name) as draft:
                shutil.copytree(ready, draft)


def copy_book(root: Path, target: Path) -> None:
    """Copy the book in `root`, with the assignments, or finish an interrupted copy."""
    unfinished = target / UNFINISHED
    in_use = target.exists() and (target.is_file() or any(target.iterdir()))
    if in_use and not unfinished.exists():
        raise BookError(
            f"{target} is in use, and a copy never overwrites: "
            "move it away, or give `shrinkbook copy` a new or empty folder"
        )
    target.mkdir(parents=True, exist_ok=True)
    unfinished.touch()
    copy_sources(root, target)
    add_assignments(target / ASSIGNMENTS)
    unfinished.unlink()


def readers_copy(folder: Path) -> Path:
    """The copy that `folder` is in, or else my-shrinkbook, made if need be."""
    root = local_book(folder)
    clone = root if root and _is_clone(root) else None
    copy = root if root and not clone else (clone or folder) / READERS_COPY
    if not _is_book(copy) or (copy / UNFINISHED).exists():
        copy_book(clone or shipped_book(), copy)
    add_assignments(copy / ASSIGNMENTS)  # brings back any that the reader deleted
    return copy


def clone_at(folder: Path) -> Path:
    """The clone that `folder` is in."""
    root = local_book(folder)
    if root is None or not _is_clone(root):
        raise BookError("the originals are in a clone of shrinkbook: run this there")
    return root
