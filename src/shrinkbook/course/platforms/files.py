"""List the files of a folder or a zip alike. Nothing is ever unpacked onto the disk."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

from shrinkbook.course.notebooks import Ungradable

LITTER = (".", "__MACOSX")  # how the names of checkpoints and the like start
NOT_IN_NAMES = re.compile(r'[<>:"|?*\x00-\x1f]')  # on Windows
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
# For what one student hands in:
MAX_ZIP_MEGABYTES = 200
MAX_ZIPS = 10
MAX_DEPTH = 2


class SeveralNotebooks(Ungradable):
    """One student's files hold several, or else these are not one student's."""


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]  # its path within the download
    open: Callable[[], IO[bytes]]

    @property
    def suffix(self) -> str:
        return Path(self.parts[-1]).suffix.lower()

    def read(self, megabytes: int) -> bytes:
        try:
            with self.open() as stream:
                content = stream.read(megabytes * 2**20 + 1)
        except Ungradable:
            raise
        except OSError as error:
            raise Ungradable(f"unreadable: {error.strerror}") from error
        except ZIP_FAULTS as error:
            raise Ungradable("corrupt: its zip is damaged or locked") from error
        if len(content) > megabytes * 2**20:
            raise Ungradable(f"too large: the limit is {megabytes} MB")
        return content


def in_folder(folder: Path, parts: tuple[str, ...] = ()) -> Iterator[File]:
    """Look at any depth, but follow no link. An empty folder counts as a file."""
    for path in sorted(folder.iterdir()):
        if not path.name.startswith(LITTER):
            within = (*parts, path.name)
            enter = not path.is_symlink() and path.is_dir() and os.access(path, os.R_OK)
            below = list(in_folder(path, within)) if enter else []
            yield from below or [File(within, partial(_open_file, path))]


def in_zip(archive: zipfile.ZipFile) -> Iterator[File]:
    for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
        steps = re.split(r"[/\\]", NOT_IN_NAMES.sub("_", entry.filename))
        parts = tuple(step for step in steps if step.strip("."))
        if parts and steps[-1] and not any(p.startswith(LITTER) for p in parts):
            yield File(parts, partial(_open_entry, archive, entry))


def only_notebook(files: list[File]) -> File:
    """Find one student's notebook. Their zips are opened only if it is not in sight."""
    opened = 0
    for depth in range(MAX_DEPTH + 1):
        found = [file for file in files if file.suffix == ".ipynb"]
        if len(found) == 1:
            return found[0]
        if found:
            some = ", ".join(repr("/".join(file.parts)) for file in found[:3])
            advice = f"keep one of the {len(found)} ({some})"
            raise SeveralNotebooks(f"several notebooks: {advice}")
        zips = [file for file in files if file.suffix == ".zip"]
        opened += len(zips)
        if zips and (depth == MAX_DEPTH or opened > MAX_ZIPS):
            limit = f"{MAX_ZIPS} zips, at most {MAX_DEPTH} deep"
            raise Ungradable(f"too large: the limit is {limit}")
        files = [inner for file in zips for inner in _inside(file)]
    raise Ungradable("not a notebook: no file's name ends in .ipynb")


def _inside(file: File) -> list[File]:
    content = io.BytesIO(file.read(MAX_ZIP_MEGABYTES))
    try:
        files = list(in_zip(zipfile.ZipFile(content)))
    except ZIP_FAULTS as error:
        raise Ungradable("corrupt: its zip cannot be opened") from error
    return [replace(inner, parts=file.parts + inner.parts) for inner in files]


def _open_file(path: Path) -> IO[bytes]:
    if path.is_symlink():  # an unpacked archive could point one at the master
        raise Ungradable("not a notebook: it is a link; put the file itself here")
    if not path.is_file():
        raise Ungradable("not a notebook: it is not a file")
    return path.open("rb")


def _open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    # Python expands the other methods with no limit on memory.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Ungradable("unreadable: its zip has an unusual compression; unpack it")
    return archive.open(entry)
