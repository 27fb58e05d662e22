"""Fill one column of a platform's exported sheet, and keep every other byte."""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path

from shrinkbook.course.platforms.downloads import Submission

MAX_MEGABYTES = 50
# "Title (1234)" on Canvas, and "Title [Total Pts: 30 Score] |1234" on Blackboard
ASSIGNMENT = re.compile(r"(?P<title>.*?) (?:\(\d+\)|(?P<points>\[[^\[]*\] )?\|\d+)")
PARTICIPANT = re.compile(r"\D+(\d+)")  # Moodle's first column, in any language
NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
EXCUSED = ("ex", "exempt", "n/a")


@dataclass(frozen=True)
class Field:
    text: str
    span: tuple[int, int]  # in the file, with its quotes


class Gradebook:
    """The sheet at `path`, with its rows matched to `students`."""

    def __init__(self, path: Path, students: list[Submission]) -> None:
        self.path = path
        if path.stat().st_size > MAX_MEGABYTES * 2**20:
            raise ValueError(f"{path} is over {MAX_MEGABYTES} MB, so is no gradebook")
        content = path.read_bytes()
        wide = content.startswith(codecs.BOM_UTF16_LE)  # as Blackboard's .xls is
        self._codec = ("utf-16-le",) if wide else ("utf-8", "surrogateescape")
        self._text = content.decode(*self._codec)
        heading = re.sub(r'"[^"]*"', "", self._text.lstrip()).partition("\n")[0]
        self._separator = max(",;\t", key=heading.count)
        header, *rows = _rows(self._text, self._separator) or [[]]
        self._headings = [field.text for field in header]
        self._body = [row for row in rows if len(row) >= len(header)]
        if len(header) < 2 or not self._body or "\0" in self._text:
            raise ValueError(
                f"{path} does not start with a row of headings; give the CSV file as "
                "the platform exported it"
            )
        if ragged := [row for row in rows if 1 < len(row) < len(header)]:
            raise ValueError(f"{path}: the row of {ragged[0][0].text!r} is cut short")
        self._platform = max(student.platform for student in students)
        self._ids = self._match({student.id for student in students})

    def column(self, assignment: str, asked: str | None, points: set[float]) -> int:
        """Find the column that was `asked` for, or else the obvious one."""
        headings = self._headings
        titles = {
            at: match["title"]
            for at, match in enumerate(map(ASSIGNMENT.fullmatch, headings))
            if match
        }
        if asked is not None:
            found = [at for at, heading in enumerate(headings) if heading == asked]
            found = found or [
                at for at in titles if _words(titles[at]) == _words(asked)
            ]
        elif titles:
            found = [at for at in titles if _words(assignment) <= _words(titles[at])]
            if len(titles) == 1 and not any(map(NUMBER.match, self._marks(*titles))):
                found = list(titles)
        else:  # Moodle translates its headings, but the maximum follows the grade
            found = [at for at, heading in enumerate(headings) if heading == "Grade"]
            found = found or [at for at in range(len(headings)) if self._maximum(at)]
        if len(found) != 1:
            choices = ", ".join(
                repr(headings[at]) for at in titles or range(len(headings))
            )
            raise ValueError(
                f"which column of {self.path} is for {assignment}? Give --column and "
                f"one of {choices}"
            )
        most = self._maximum(found[0])
        if asked is None and most and _value(most) not in points:
            raise ValueError(
                f"{headings[found[0]]!r} in {self.path} is out of {most}, and these "
                f"marks are out of {min(points):g}. Change that on the platform and "
                "export again, or name it with --column to write the marks as they are"
            )
        return found[0]

    def late(self) -> set[str]:
        """Moodle tells lateness only here, in words, of which we know the English."""
        if "Status" not in self._headings:
            return set()
        at = self._headings.index("Status")
        return {id for id, row in self._ids if re.search(r"\blate\b", row[at].text)}

    def filled(self, at: int, marks: dict[str, str]) -> tuple[bytes, dict[str, str]]:
        """Write `marks` by id, where "" is unfinished. Say which rows need a look."""
        remarks = dict.fromkeys(marks, "has no row in the gradebook")
        comma = "," in (self._maximum(at) or ("," if self._separator == ";" else ""))
        pieces, done = [], 0
        for id, row in self._ids:
            remarks.pop(id, None)
            old, (start, end) = row[at].text, row[at].span
            left = f"left as {old!r}" if old else "left empty"
            if id not in marks:
                names = (field.text for field in row[:2] if not field.text.endswith(id))
                remarks[id] = f"({', '.join(names)}) is absent: {left}"
            elif not marks[id]:
                remarks[id] = f"is not fully marked: {left}"
            elif old.lower() in EXCUSED:
                remarks[id] = f"is excused: {left}"
            else:
                if NUMBER.fullmatch(old) and _value(old) != _value(marks[id]):
                    remarks[id] = f"had {old}, and now has {marks[id]}"
                mark = marks[id].replace(".", ",") if comma else marks[id]
                quoted = self._text.startswith('"', start) or self._separator in mark
                pieces += [self._text[done:start], f'"{mark}"' if quoted else mark]
                done = end
        return "".join([*pieces, self._text[done:]]).encode(*self._codec), remarks

    def _match(self, ids: set[str]) -> list[tuple[str, list[Field]]]:
        """Pair each student's row with its id, from the column that holds the ids."""
        headings = [heading.upper() for heading in self._headings]
        columns = [[row[at].text for row in self._body] for at in range(len(headings))]
        if self._platform == "Moodle":
            found = map(PARTICIPANT.fullmatch, columns[0])
            keys = [match[1] if match else "" for match in found]
        elif self._platform == "Canvas":  # a row's other ids may be numbers too
            keys = columns[headings.index("ID")] if "ID" in headings else []
        else:
            pairs = zip(columns, headings, strict=True)
            others = [cells for cells, name in pairs if not ASSIGNMENT.fullmatch(name)]
            keys = max(others, key=lambda cells: len(ids & set(cells)), default=[])
        if ids.isdisjoint(keys):
            raise ValueError(
                f"no row of {self.path} has a student's id, such as {min(ids)!r}; "
                "is it this assignment's sheet, with its headings in the first row?"
            )
        return [(key, row) for key, row in zip(keys, self._body, strict=True) if key]

    def _marks(self, at: int) -> list[str]:
        return [row[at].text for _, row in self._ids]

    def _maximum(self, at: int) -> str:
        """What the sheet says that a column is out of, or nothing."""
        if match := ASSIGNMENT.fullmatch(self._headings[at]):
            rows = [row for row in self._body if row[0].text == "Points Possible"]
            number = NUMBER.search(rows[0][at].text if rows else match["points"] or "")
        else:
            beside = set(self._marks(at + 1)) if at + 1 < len(self._headings) else set()
            same = len(beside) == 1 and self._platform == "Moodle"
            number = re.fullmatch(r"\d+[.,]\d+", beside.pop()) if same else None
        return number[0] if number else ""


def _value(number: str) -> float:
    return float(number.replace(",", "."))


def _words(title: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", title.casefold()))


def _rows(text: str, separator: str) -> list[list[Field]]:
    """Read CSV with each field's place, which the `csv` module does not give."""
    field = re.compile(
        rf'\ufeff?("((?:[^"]|"")*+)"|[^{separator}\r\n]*)({separator}|\r\n?|\n|\Z)'
    )
    rows: list[list[Field]] = [[]]
    for match in field.finditer(text):
        content = match[1] if match[2] is None else match[2].replace('""', '"')
        rows[-1].append(Field(content.strip(), match.span(1)))
        if match[3] != separator:
            rows.append([])
    return [row for row in rows if any(field.text for field in row)]
