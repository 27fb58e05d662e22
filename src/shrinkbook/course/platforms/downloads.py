"""Sort a download's files by student, going by how each platform names them."""

import contextlib
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from shrinkbook.course.notebooks import Ungradable
from shrinkbook.course.platforms.files import (
    File,
    SeveralNotebooks,
    in_folder,
    in_zip,
    only_notebook,
)

CANVAS = re.compile(
    r"(?:(?P<name>\w*?)_)??(?P<late>LATE_)?(?P<id>anon_[^\W_]+|\d+)_"
    r"(?:(?P<upload>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
MOODLE = re.compile(r"(?P<name>.*)_(?P<id>\d+)_assignsubmission_(?P<kind>[a-z]+)(_.*)?")
BLACKBOARD = re.compile(
    r"(?P<who>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)
RECEIPT = re.compile(r"[^:\n]*: *(?P<name>.*) \((?P<id>[^()\n]+)\)")  # its first line
UPLOADED_AGAIN = re.compile(r"(?:-\d+| ?\(\d+\))*(?=\.\w+$)")  # work-1.ipynb
UNKNOWN = (
    "the layout of {} is not one that shrinkbook knows{}. It takes the download of "
    "Canvas, Moodle or Blackboard, or a folder with a notebook, a subfolder or a zip "
    "for each student. {}"
)


@dataclass
class Submission:
    label: str  # no other student has it; it names their feedback page
    name: str
    id: str
    files: list[File] = field(default_factory=list)  # of the latest attempt
    late: bool = False
    platform: str = ""


Items = dict[str, list[File]]  # the files in each thing at the top of the download


@contextlib.contextmanager
def open_download(download: Path, out: Path) -> Iterator[list[Submission]]:
    """Give every student in a folder or a zip. With no files, they sent only text."""
    if download.is_dir():
        own = [p.name for p in download.iterdir() if _contains(p, out)]
        files = [file for file in in_folder(download) if file.parts[0] not in own]
        yield _students(files, download)
        return
    try:
        archive = zipfile.ZipFile(download)
    except (FileNotFoundError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"{download} is not a folder or a whole zip; give the one with the class"
        ) from error
    with archive:
        yield _students(list(in_zip(archive)), download)


def _contains(path: Path, out: Path) -> bool:
    return out.resolve().is_relative_to(path.absolute().parent.resolve() / path.name)


def _students(files: list[File], download: Path) -> list[Submission]:
    if any(file.parts[-1] == "submission_metadata.yml" for file in files):
        advice = "Name each submission's folder after its student, and remove the .yml."
        raise ValueError(
            UNKNOWN.format(download, ": it looks like Gradescope's", advice)
        )
    if not any(file.suffix in (".ipynb", ".zip") for file in files):
        raise ValueError(f"there is no .ipynb file in {download}")
    items = _items(files)
    choices = [_on_a_platform(items), _plain(items)]
    if len(items) == 1 and all(len(file.parts) > 1 for file in files):
        # Zipping or unpacking often puts one folder around everything.
        inner = _items([replace(file, parts=file.parts[1:]) for file in files])
        choices.insert(1, _on_a_platform(inner))
        choices.append([] if download.is_dir() else _plain(inner))
    for students in choices:
        if any(_may_have_notebook(s) and not _has_several(s.files) for s in students):
            return sorted(students, key=lambda student: student.label)
    advice = "Here each holds several notebooks. Is the class in one of them?"
    raise ValueError(UNKNOWN.format(download, "", advice))


def _items(files: list[File]) -> Items:
    items = defaultdict(list)
    for file in files:
        items[file.parts[0]].append(file)
    return items


def _may_have_notebook(student: Submission) -> bool:
    return any(file.suffix in (".ipynb", ".zip") for file in student.files)


def _has_several(files: list[File]) -> bool:
    try:
        only_notebook(files)
    except Ungradable as reason:
        return isinstance(reason, SeveralNotebooks)
    return False


def _plain(items: Items) -> list[Submission]:
    """Name everything, so that no student goes missing unnoticed."""
    short = {item: re.sub(r"(?i)\.(ipynb|zip)$", "", item) for item in items}
    uses = Counter([*short.values(), *(item for item in items if item != short[item])])
    names = {item: name if uses[name] == 1 else item for item, name in short.items()}
    return [Submission(name, name, name, items[item]) for item, name in names.items()]


def _on_a_platform(items: Items) -> list[Submission]:
    """Read the names as a platform's, if most fit. Others were added by hand."""
    for pattern, read in (
        (MOODLE, _moodle),
        (BLACKBOARD, _blackboard),
        (CANVAS, _canvas),
    ):
        named = [match for match in map(pattern.fullmatch, items) if match]
        rest = {item: items[item] for item in items if not pattern.fullmatch(item)}
        added = list(filter(_may_have_notebook, _plain(rest)))
        if len(named) > len(added):
            students = read(named, items)
            taken = {key for student in students for key in (student.id, student.label)}
            if twice := [student.label for student in added if student.id in taken]:
                raise ValueError(f"{twice[0]!r} is in the download twice; remove one")
            return students + added
    return []


def _canvas(named: list[re.Match[str]], items: Items) -> list[Submission]:
    """A file that is uploaded again gets a higher number, and perhaps a -1."""
    students: dict[str, Submission] = {}
    uploads: dict[str, dict[str, File]] = defaultdict(dict)
    for match in sorted(named, key=lambda match: int(match["upload"] or 0)):
        name, id = match["name"] or match["id"], match["id"]
        if match["file"]:
            uploads[id][UPLOADED_AGAIN.sub("", match["file"])] = items[match[0]][0]
        label, files = f"{name}_{id}", list(uploads[id].values())
        students[id] = Submission(label, name, id, files, bool(match["late"]), "Canvas")
    return list(students.values())


def _moodle(named: list[re.Match[str]], items: Items) -> list[Submission]:
    """Moodle gives only the latest attempt, in a folder or with a prefix."""
    students: dict[str, Submission] = {}
    for match in named:
        name, id = match["name"], match["id"]
        students.setdefault(id, Submission(f"{name}_{id}", name, id, platform="Moodle"))
        if match["kind"] == "file":
            students[id].files += items[match[0]]
    return list(students.values())


def _blackboard(named: list[re.Match[str]], items: Items) -> list[Submission]:
    """The title and the user name may both hold a _, so a receipt has the last word."""
    title = named[0]["who"].rpartition("_")[0]
    while title and not all(match["who"].startswith(f"{title}_") for match in named):
        title = title.rpartition("_")[0]
    students = []
    attempts: dict[str, list[re.Match[str]]] = defaultdict(list)
    for match in named:
        attempts[match["who"]].append(match)
    for who, matches in attempts.items():
        name = id = who.removeprefix(f"{title}_")
        for receipt in (items[match[0]][0] for match in matches if not match["file"]):
            with contextlib.suppress(Ungradable):
                says = RECEIPT.match(receipt.read(1)[:500].decode(errors="replace"))
                if says and who.endswith(f"_{says['id']}"):
                    name, id = says["name"], says["id"]
        sent = [match for match in matches if match["file"]]
        latest = max((match["time"] for match in sent), default="")
        files = [items[match[0]][0] for match in sent if match["time"] == latest]
        students.append(Submission(id, name, id, files, platform="Blackboard"))
    if len({student.id for student in students}) < len(students):
        raise ValueError("the download mixes assignments; grade one at a time")
    return students
