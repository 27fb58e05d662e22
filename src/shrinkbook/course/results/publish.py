"""Write what leaves the marks folder: the table, the feedback, and the zip of it."""

import csv
import io

from shrinkbook.course.master import COLUMNS
from shrinkbook.course.platforms.returns import wrapped
from shrinkbook.course.results.entries import Entries
from shrinkbook.course.results.folder import MarksFolder
from shrinkbook.course.results.pages import number, page, with_pictures
from shrinkbook.course.results.roster import Roster
from shrinkbook.saving import zipped

BYTE_ORDER_MARK = "\ufeff"  # tells Excel that the file is UTF-8
FORMULA_STARTS = ("=", "+", "-", "@")
ADDED = ("total", "total_max", "to_mark", "flagged", "id", "late")


def publish(folder: MarksFolder, roster: Roster, entries: Entries) -> list[str]:
    """Bring the files up to date, and return what the instructor should be told."""
    folder.write("grades.csv", _table(roster, entries))
    aside = folder.prune("feedback/*.html", {each.page for each in roster.students})
    returned = {}
    for student in roster.students:
        values = {"roster": roster, "student": student, "entries": entries}
        feedback = with_pictures(page("feedback.html", **values), folder.folder)
        folder.write(student.page, feedback)
        if name := student.returned_as:
            edited = (folder.folder / student.page).read_bytes()
            returned[name] = wrapped(name, edited, page("feedback.md", **values))
    if returned:
        folder.write("feedback.zip", zipped(returned))
    aside += folder.prune("feedback.zip", {"feedback.zip"} if returned else set())

    lines = [f"Moved {str(path)!r}: it is no page of this class" for path in aside]
    for path, update in folder.diverted.items():
        lines.append(f"Kept your edited {str(path)!r}; the new one is {update.name!r}")
    if entries.withdrawn:
        gone = ", ".join(map(repr, entries.withdrawn))
        lines.append(f"Not in this download, but your marks are kept: {gone}")
    marks = [(p, entries.mark(s, p)) for s in roster.students for p in roster.parts]
    left = sum(part.written and mark.points is None for part, mark in marks)
    flagged = sum(bool(mark.flag) for _, mark in marks)
    if left or flagged:
        lines.append(
            f"Answers to mark: {left}. Flagged marks to confirm: {flagged}. "
            f'Run: shrinkbook mark "{folder.folder}"'
        )
    return lines


def _table(roster: Roster, entries: Entries) -> str:
    header = [*COLUMNS, *(part.name for part in roster.parts)]
    for name in ADDED:
        while name in header:  # a question may be called "total"
            name += "_"
        header.append(name)
    rows = [header]
    for student in roster.students:
        marks = {part.name: entries.mark(student, part) for part in roster.parts}
        rows.append(
            [
                student.name,
                number(entries.total(student, roster.code)),
                number(sum(part.points for part in roster.code)),
                student.status,
                *(number(mark.points) for mark in marks.values()),
                number(entries.total(student, roster.parts)),
                number(sum(part.points for part in roster.parts)),
                " ".join(name for name, mark in marks.items() if mark.points is None),
                " ".join(name for name, mark in marks.items() if mark.flag),
                student.id,
                "late" if student.late else "",
            ]
        )
    text = io.StringIO()
    # All in quotes, since some spreadsheets also split at a semicolon or a tab.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerows([_as_text(cell) for cell in row] for row in rows)
    return BYTE_ORDER_MARK + text.getvalue()


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from running `cell` as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_STARTS) else cell
