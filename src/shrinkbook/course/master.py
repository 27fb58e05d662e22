"""Read a master notebook: its questions, hidden cases, solutions and data.

A master is in otter's format. The teaching page describes the two additions: a hidden
case may return values to compare, and ``# IGNORE: data`` cells write the data.
"""

import ast
import contextlib
import inspect
import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from shrinkbook.course.assignments import MASTERS
from shrinkbook.course.notebooks import Cell, digest, read_notebook

# These follow otter, which decides what the student copy leaves out.
BOUNDARY = re.compile(r"#\s+(begin|end)\s+(question|prompt|solution|tests)", re.I)
IGNORED = re.compile(r"##\s*ignore\s*##|#\s*ignore", re.I)
HIDDEN = re.compile(r"[ \t]*#.*\bhidden\b", re.I)
TEST_CONFIG = re.compile(
    r'(?:.\s*=\s*)?"{1,3}\s*#\s*begin\s*test\s*config[^\n]*'
    r'(.*?)\n"{1,3}\s*#\s*end\s*test\s*config[^\n]*',
    re.I | re.S,
)
TEST = re.compile(r"# HIDDEN|.*# *BEGIN TEST CONFIG")
CONFIG = re.compile(r"#\s+assignment\s+config", re.I)
DATA = re.compile(r"#\s*ignore:\s*data", re.I)
IMPORT = re.compile(r"^(?:from [\w.]+ )?import [\w.]+(?: as \w+)?(?= *$| *#)", re.M)
COLUMNS = ("student", "score", "max", "status")


@dataclass(frozen=True)
class Case:
    """A function that calls the answers it names, and asserts or returns values."""

    check: Callable[..., Any]
    asserts: bool
    points: float | None

    @property
    def title(self) -> str:
        return inspect.getdoc(self.check) or self.check.__name__.replace("_", " ")

    @property
    def functions(self) -> list[str]:
        return [p for p in inspect.signature(self.check).parameters if p != "np"]

    def run(self, answers: dict[str, Callable[..., Any]]) -> Any:
        """Pass arguments by name, as otter does for a self-check."""
        offered = {**answers, "np": np}
        wanted = inspect.signature(self.check).parameters
        with np.errstate(all="ignore"):
            return self.check(**{name: offered[name] for name in wanted})


@dataclass
class Question:
    name: str
    points: float
    written: bool
    all_or_nothing: bool
    cells: list[Cell] = field(default_factory=list)  # the Markdown cells that ask it
    stubs: list[str] = field(default_factory=list)  # the code above each solution
    rubric: list[str] = field(default_factory=list)  # those of its solution
    cases: list[Case] = field(default_factory=list)

    @property
    def text(self) -> list[str]:
        return [cell.text for cell in self.cells]

    @property
    def title(self) -> str:
        return "\n".join(self.text).strip().partition("\n")[0].strip("#* ") or self.name

    @property
    def shares(self) -> list[float]:
        """Each case's weight. Those with no points of their own split what is left."""
        own = [case.points for case in self.cases]
        left = max(self.points - sum(filter(None, own)), 0) / max(own.count(None), 1)
        shares = [left if points is None else points for points in own]
        return shares if any(shares) else [1] * len(own)

    @property
    def functions(self) -> set[str]:
        return {name for case in self.cases for name in case.functions}


@dataclass
class Master:
    path: Path
    questions: list[Question] = field(default_factory=list)  # marked by the grader
    written: list[Question] = field(default_factory=list)  # marked by hand
    code: dict[int, str] = field(default_factory=dict)  # by cell number, from 1
    data: list[str] = field(default_factory=list)  # the code that writes the data
    files: list[str] = field(default_factory=list)  # data kept beside the master
    given: list[Cell] = field(default_factory=list)  # handed out as they are

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def private(self) -> bool:
        return self.path.resolve().parent != MASTERS

    @property
    def functions(self) -> list[str]:
        return sorted({name for each in self.questions for name in each.functions})

    @property
    def wordings(self) -> dict[str, str]:
        """A digest of what each question asks, which a student copy carries."""
        return {
            question.name: digest("\n".join(question.text + question.stubs).split())
            for question in self.questions + self.written
        }

    @property
    def imports(self) -> dict[str, str]:
        """The import lines that students are given, by the name that each defines."""
        code = "\n".join(cell.text for cell in self.given if cell.kind == "code")
        return {line.split()[-1]: line for line in IMPORT.findall(code)}

    def write_data(self, folder: Path) -> None:
        """Copy the data files to `folder`, and run the data cells there."""
        for name in self.files:
            shutil.copy(self.path.parent / name, folder)
        scope: dict[str, Any] = {}
        with contextlib.chdir(folder):
            for source in self.data:
                try:
                    exec(source, scope)
                except Exception as error:
                    fault = f"{type(error).__name__}: {error}"
                    raise ValueError(f"{self.path}, data cell: {fault}") from error


def read_master(path: Path) -> Master:
    """Parse the master at `path`; a fault in it raises a `ValueError`."""
    try:
        master = _parse(path)
        _check(master)
    except (SyntaxError, ValueError, yaml.YAMLError) as error:
        raise ValueError(f"{path}: {error}") from error
    return master


def public_master(name: str) -> Master | None:
    """The book's own master of this name, if there is one and the package has it."""
    path = MASTERS / f"{name}.ipynb"
    return read_master(path) if path.is_file() else None


def _parse(path: Path) -> Master:
    master = Master(path)
    for number, cell, question, block in _placed(read_notebook(path).cells, master):
        if IGNORED.match(cell.text):
            if DATA.match(cell.text):
                master.data.append(cell.text)
        elif cell.kind == "raw" and CONFIG.match(cell.text):
            master.files = _files(yaml.safe_load(cell.text), path.parent)
        elif question and block == "tests":
            question.cases += _hidden_case(cell.text, number)
        elif cell.kind == "code" and TEST.match(cell.text):
            raise ValueError(f"cell {number} is a test, but in no TESTS block")
        elif question and block == "solution" and cell.kind == "code":
            if "SOLUTION" not in cell.text:
                raise ValueError(
                    f"cell {number} would be handed out whole; put its answer between "
                    "'# BEGIN SOLUTION' and '# END SOLUTION'"
                )
            master.code[number] = cell.text
            question.stubs.append(
                cell.text.partition("SOLUTION")[0].rpartition("\n")[0]
            )
        elif question and block == "solution":
            question.rubric.append(cell.text)
        else:
            master.given.append(cell)
            if cell.kind == "code":
                master.code[number] = cell.text
            elif question and block == "question":
                question.cells.append(cell)
    return master


def _placed(
    cells: tuple[Cell, ...], master: Master
) -> Iterator[tuple[int, Cell, Question | None, str]]:
    """Give each cell its number, question and block, adding questions to `master`."""
    question, block = None, ""
    for number, cell in enumerate(cells, start=1):
        if cell.kind == "markdown" and "```otter" in cell.text:
            raise ValueError(f"cell {number}: put otter's markers in raw cells")
        boundary = BOUNDARY.match(cell.text) if cell.kind == "raw" else None
        if boundary is None:
            yield number, cell, question, block
            continue
        side, kind = boundary[1].lower(), boundary[2].lower()
        block = kind if side == "begin" else "question"
        if (side, kind) == ("begin", "question"):
            question = _question(yaml.safe_load(cell.text), number)
            (master.written if question.written else master.questions).append(question)
        elif kind == "question":
            question = None


def _files(settings: Any, folder: Path) -> list[str]:
    files = settings.get("files", []) if isinstance(settings, dict) else []
    if not isinstance(files, list):
        raise ValueError("give its data files as a list, like 'files: [my-data.csv]'")
    beside = [path.name for path in folder.iterdir() if path.is_file()]
    for name in files:
        if name not in beside:
            raise ValueError(f"there is no data file {name!r} directly beside it")
    return files


def _question(settings: Any, number: int) -> Question:
    if not isinstance(settings, dict) or "name" not in settings:
        raise ValueError(f"the question in cell {number} needs a line 'name: ...'")
    points = settings.get("points")
    if not isinstance(points, int | float) or not 0 <= points < np.inf:
        raise ValueError(f"the question in cell {number} needs a line like 'points: 4'")
    written, strict = bool(settings.get("manual")), bool(settings.get("all_or_nothing"))
    return Question(str(settings["name"]), points, written, strict)


def _hidden_case(source: str, number: int) -> list[Case]:
    """Read a test cell: one case if otter would hide it, and none for a self-check."""
    config = TEST_CONFIG.match(source)
    settings = yaml.safe_load(config[1]) if config else {"hidden": HIDDEN.match(source)}
    if not isinstance(settings, dict):
        raise ValueError(f"the test config in cell {number} needs 'hidden: ...' lines")
    if not settings.get("hidden"):
        return []
    source, points = source[config.end() if config else 0 :], settings.get("points")
    body = ast.parse(source, f"cell {number}").body
    functions = [node for node in body if isinstance(node, ast.FunctionDef)]
    if not functions or functions != body[:1]:
        raise ValueError(f"the hidden case in cell {number} must be a single def")
    scope: dict[str, Any] = {}
    exec(compile(ast.Module(body[:1], []), f"cell {number}", "exec"), scope)
    points = None if points is None else max(float(str(points)), 0)
    return [Case(scope[functions[0].name], "assert" in source, points)]


def _check(master: Master) -> None:
    if not master.questions:
        raise ValueError("it has no question to grade; is it a student copy?")
    taken = set(COLUMNS)
    for question in master.questions + master.written:
        if question.name in taken:
            raise ValueError(f"the name {question.name!r} is taken; rename a question")
        taken.add(question.name)
        if not question.written and not question.cases:
            raise ValueError(f"question {question.name} has no '# HIDDEN' case")
        if question.written and question.cases:
            raise ValueError(f"{question.name} is manual, so can have no hidden case")
