"""Write to the marks folder: whole files or none, and never over someone's edit."""

import json
import re
import threading
from collections.abc import Callable, Iterator
from itertools import chain, count
from pathlib import Path
from typing import Any, TypeVar

from shrinkbook.course.notebooks import digest
from shrinkbook.saving import write_whole

RECORDS = ".shrinkbook"
VERSION = 2  # of the folder; version 1 had no class.json and no entries
UPDATE = re.compile(r"\.new\d*(?=\.\w+$)")
WRITING = threading.Lock()  # Windows cannot replace a file that another thread reads
T = TypeVar("T")


class MarksFolder:
    """Writes to `folder`, with its own records in a hidden subfolder."""

    def __init__(self, folder: Path, assignment: str) -> None:
        self.folder, self.records = folder, folder / RECORDS
        self.diverted: dict[Path, Path] = {}  # an edited file, and where its update is
        owner = self.records / "assignment"
        if owner.exists() and (other := owner.read_text("utf-8")) != assignment:
            raise ValueError(f"{folder} holds the grades of {other}; use another --out")
        store(owner, assignment.encode())

    def write(self, name: str, content: str | bytes) -> Path:
        """Write the file `name`, or `name.new` beside it if someone else changed it."""
        if isinstance(content, str):  # students' file names may not be UTF-8
            content = content.encode(errors="backslashreplace")
        path = self.folder / name
        target = next(p for p in _names(path) if not p.exists() or self._ours(name, p))
        self._receipt(name, content).touch()
        store(target, content)
        if target != path:
            self.diverted[path] = target
        return target

    def prune(self, pattern: str, keep: set[str]) -> list[Path]:
        """Delete the files that are not to be kept. Set aside and list edited ones."""
        aside = []
        for path in sorted(self.folder.glob(pattern)):
            name = path.relative_to(self.folder).as_posix()
            names = {name, UPDATE.sub("", name)}
            if names & keep:
                continue
            if any(self._ours(name, path) for name in names):
                path.unlink()
            else:
                places = _names(self.folder / "withdrawn" / path.name)
                aside.append(next(place for place in places if not place.exists()))
                aside[-1].parent.mkdir(exist_ok=True)
                path.rename(aside[-1])
        return aside

    def _ours(self, name: str, path: Path) -> bool:
        return self._receipt(name, path.read_bytes()).exists()

    def _receipt(self, name: str, content: bytes) -> Path:
        """The empty file which records that the grader once wrote this content."""
        return self.records / digest(name, content)


def _names(path: Path) -> Iterator[Path]:
    endings = chain(["", ".new"], (f".new{n}" for n in count(2)))
    return (path.with_stem(path.stem + ending) for ending in endings)


def store(path: Path, content: bytes) -> None:
    """Make `path` hold `content`. A file that does so already is not touched."""
    with WRITING:
        if not path.exists() or path.read_bytes() != content:
            write_whole(path, content, sync=True)


def save(path: Path, record: dict[str, Any]) -> None:
    store(path, json.dumps({"version": VERSION} | record, indent=1).encode())


def load(path: Path, build: Callable[..., T], remedy: str) -> T:
    """Call `build` on a saved record's fields. Refuse a newer or a damaged one."""
    try:
        record = json.loads(path.read_bytes())
        if record.pop("version") <= VERSION:
            return build(**record)
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise ValueError(
            f"{path} is damaged, and is left as it is; {remedy}"
        ) from error
    raise ValueError(f"{path} is from a newer shrinkbook; upgrade this one to open it")
