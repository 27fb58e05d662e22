"""Grade a class's download, several notebooks at a time."""

import contextlib
import json
import tempfile
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from shrinkbook.cores import core_count
from shrinkbook.course import notebooks
from shrinkbook.course.assignments import MASTERS, names
from shrinkbook.course.grading.grader import Grader, Result
from shrinkbook.course.grading.report import report
from shrinkbook.course.grading.submission import code_answers, code_to_mark
from shrinkbook.course.grading.written import own_cells, written_answers
from shrinkbook.course.master import Master, read_master
from shrinkbook.course.notebooks import Ungradable, digest, parse_notebook
from shrinkbook.course.platforms.downloads import Submission, open_download
from shrinkbook.course.platforms.files import only_notebook
from shrinkbook.course.platforms.gradebook import Gradebook
from shrinkbook.course.platforms.returns import return_name
from shrinkbook.course.results.entries import Entries
from shrinkbook.course.results.folder import MarksFolder, store
from shrinkbook.course.results.pages import number, page
from shrinkbook.course.results.publish import publish
from shrinkbook.course.results.roster import (
    Roster,
    Student,
    parts_of,
    read_roster,
    save_cells,
)
from shrinkbook.course.sandbox import Limits, Sandbox


@dataclass(frozen=True)
class Grades:
    results: dict[str, Result]  # the grader's, by student
    summary: list[str]  # what to tell the instructor


def grade(
    name: str,
    download: Path,
    out: Path,
    *,
    masters: Path = MASTERS,
    gradebook: Path | None = None,
    column: str | None = None,
    code_only: bool = False,
    trusted: bool = False,
    limits: Limits = Limits(),  # noqa: B008 (it is frozen)
    jobs: int | None = None,
) -> Grades:
    """Grade every student in `download` against the master called `name`.

    The arguments are those of `shrinkbook grade`. A second run into the same `out`
    grades only what is new or has changed.
    """
    if name not in names(masters):
        choices = ", ".join(names(masters))
        raise ValueError(f"there is no assignment {name!r}; choose from {choices}")
    if out.resolve() == download.resolve():
        raise ValueError("--out must be another folder than the submissions")
    if gradebook is None and (code_only or column is not None):
        raise ValueError("--code-only and --column are for use with --gradebook FILE")
    master = read_master(masters / f"{name}.ipynb")
    roster = Roster(name, parts_of(master), [])
    counted = roster.code if code_only else roster.parts
    Entries(out, read_roster(out) or roster)  # refuses a newer or damaged folder now

    with open_download(download, out) as everyone:
        submissions = [each for each in everyone if each.files]
        if gradebook is not None:
            sheet = Gradebook(gradebook, everyone)
            points = {sum(p.points for p in parts) for parts in (counted, roster.parts)}
            at, late = sheet.column(name, column, points), sheet.late()
            submissions = [replace(s, late=s.late or s.id in late) for s in submissions]
        folder, graded = _grade_all(submissions, master, out, trusted, limits, jobs)

    results = {student.label: result for student, result in graded}
    roster.students.extend(student for student, _ in graded)
    roster.save(out)
    entries = Entries(out, roster)
    if master.written:
        answers = page("written.html", master=master, results=results)
        folder.write("written.html", answers)
    folder.write("report.html", report(master, roster))
    current = {student.notebook for student in roster.students}
    for record in folder.records.glob("*.cells"):
        if record.name not in current:  # withdrawn or replaced
            record.unlink()

    unrun = [student for student in roster.students if student.status != "ok"]
    failed = {s.label: s.status for s in unrun if entries.total(s, roster.code) is None}
    done = f"{len(results) - len(failed)} of {len(results)}"
    lines = [f"Graded {done}: {out / 'grades.csv'}"]
    lines += [f"No score for {student!r}: {why}" for student, why in failed.items()]
    lines += [f"No file from {s.label!r}, only text" for s in everyone if not s.files]
    if gradebook is not None:
        marks = {s.id: number(entries.total(s, counted)) for s in roster.students}
        content, remarks = sheet.filled(at, marks)
        lines.append(f"To import: {folder.write('gradebook.csv', content)}")
        who = {s.id: f" ({s.name!r})" for s in roster.students if s.name != s.id}
        lines += [f"  {id!r}{who.get(id, '')} {says}" for id, says in remarks.items()]
    return Grades(results, lines + publish(folder, roster, entries))


def _grade_all(
    submissions: list[Submission],
    master: Master,
    out: Path,
    trusted: bool,
    limits: Limits,
    jobs: int | None,
) -> tuple[MarksFolder, list[tuple[Student, Result]]]:
    with contextlib.ExitStack() as stack:  # undone from the last to the first
        bar = tqdm(total=len(submissions), desc=master.name, unit=" file")
        stack.enter_context(bar)
        data = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        master.write_data(data)
        sandbox = Sandbox(data, limits, trusted=trusted)
        stack.callback(sandbox.close)
        grader = stack.enter_context(contextlib.closing(Grader(master, sandbox)))
        folder = MarksFolder(out, master.name)
        rules = digest(_what_decides_marks(master, data), limits, trusted)

        pool = ThreadPoolExecutor(jobs or core_count())
        stack.callback(pool.shutdown, cancel_futures=True)
        stack.callback(sandbox.close)  # after Ctrl+C, frees the threads at once
        shared = master, grader, folder, rules
        futures = [pool.submit(_grade_one, each, *shared) for each in submissions]
        for future in as_completed(futures):
            future.result()
            bar.update()
    return folder, [future.result() for future in futures]


def _grade_one(
    sent: Submission, master: Master, grader: Grader, folder: MarksFolder, rules: str
) -> tuple[Student, Result]:
    """Mark one student. What they wrote is kept even if the code gets no mark."""
    written, cells, answers, record = {}, {}, {}, ""
    try:
        content = only_notebook(sent.files).read(notebooks.MAX_MEGABYTES)
        notebook = parse_notebook(content)
        record = save_cells(folder.folder, notebook.cells)
        cells = own_cells(notebook, master)
        written = written_answers(notebook, master) if master.written else {}
        answers = code_answers(notebook.code, master) | written
        for name, picture in notebook.pictures.items():
            store(folder.folder / name, picture)
        code = code_to_mark(notebook, master)
        saved = folder.records / f"{digest(rules, code)}.json"
        if not saved.exists():
            store(saved, json.dumps(vars(grader.mark(code))).encode())
        result = Result(**json.loads(saved.read_bytes()))
    except Ungradable as reason:
        result = Result(status=str(reason))
    student = Student(
        label=sent.label,
        name=sent.name,
        id=sent.id,
        status=result.status,
        late=sent.late,
        answers=answers,
        marks=result.marks,
        faults=result.faults,
        notes=result.notes,
        notebook=record,
        returned_as=return_name(sent),
    )
    return student, replace(result, written=written, own_cells=cells)


def _what_decides_marks(master: Master, data: Path) -> list[bytes]:
    """Everything besides a submission that decides its marks, this grader included."""
    paths = [master.path, *sorted(data.rglob("*"))]
    paths += sorted(Path(__file__).parents[1].rglob("*.py"))
    return [path.read_bytes() for path in paths if path.is_file()]
