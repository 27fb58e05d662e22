"""The pages. Each request reads the folder afresh, to see other tabs and `grade`."""

import re
import secrets
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2
from tornado.web import Finish, RequestHandler

from shrinkbook.course.desk.version_1 import read_version_1
from shrinkbook.course.notebooks import digest
from shrinkbook.course.results.entries import Entries
from shrinkbook.course.results.pages import PAGES
from shrinkbook.course.results.roster import (
    Part,
    Roster,
    Student,
    read_cells,
    read_roster,
)

PACKAGES = ("shrinkbook.course.desk", "shrinkbook.course.results")  # with templates
LOADER = jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in PACKAGES])
TEMPLATES = PAGES.overlay(loader=LOADER)
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; "
    "style-src 'self'; img-src 'self' data:; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
CONFLICT = (
    "Not saved: this answer or its mark changed after the page opened, perhaps in "
    "another tab. Look again; Enter then saves what you typed."
)


def open_class(folder: Path) -> tuple[Roster, Entries]:
    roster = read_roster(folder) or read_version_1(folder)
    return roster, Entries(folder, roster)


class Guarded(RequestHandler):
    """Answers only our own page: at this host, with the secret, from this origin."""

    def set_default_headers(self) -> None:
        for name, value in HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        request, host = self.request, self.settings["host"]
        token = request.path.removeprefix("/").partition("/")[0]
        unsaid = f"http://{host}" if request.method == "GET" else None
        if not (
            secrets.compare_digest(token.encode(), self.settings["token"].encode())
            and request.headers.get("Host") == host
            and request.headers.get("Origin", unsaid) == f"http://{host}"
        ):
            raise self.refusal(403, "Open the address that shrinkbook mark printed.")

    def refusal(self, status: int, message: str) -> Finish:
        self.set_status(status)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        return Finish(message.encode(errors="replace"))


class NotFound(Guarded):
    def get(self) -> None:
        raise self.refusal(404, "There is no such page.")


class Asset(Guarded):
    def get(self, name: str) -> None:
        kind = "javascript" if name.endswith(".js") else "css"
        self.set_header("Content-Type", f"text/{kind}; charset=utf-8")
        self.write(LOADER.get_source(TEMPLATES, name)[0])


class Picture(Guarded):
    def get(self, name: str) -> None:
        path = self.settings["folder"] / name
        if not path.is_file():
            raise self.refusal(404, "There is no such picture.")
        self.set_header("Content-Type", f"image/{path.suffix[1:]}")
        self.write(path.read_bytes())


class ClassPage(Guarded):
    """A page about the class. With names hidden, its order gives none away either."""

    def prepare(self) -> None:
        super().prepare()
        try:
            self.roster, self.entries = open_class(self.settings["folder"])
        except (OSError, ValueError) as error:
            raise self.refusal(500, str(error)) from error
        self.hidden = self.get_query_argument("names", "") == "hidden"
        self.students = list(self.roster.students)
        if self.hidden:
            self.students.sort(key=lambda student: student.handle)
        self.parts = self.roster.written + self.roster.code

    def chosen(self) -> tuple[Student, Part]:
        handle, name = self.get_query_argument("s"), self.get_query_argument("q")
        students = [student for student in self.students if student.handle == handle]
        parts = [part for part in self.parts if part.name == name]
        if not students or not parts:
            raise self.refusal(404, "That answer is no longer in the graded class.")
        return students[0], parts[0]

    def link(
        self, student: Student, part: Part, to: str = "answer", switch: bool = False
    ) -> str:
        names = "hidden" if self.hidden != switch else "shown"
        query = {"q": part.name, "s": student.handle, "names": names}
        return f"{to}?{urlencode(query)}"

    def called(self, student: Student) -> str:
        return f"Student {student.handle[:5]}" if self.hidden else student.name

    def left(self, part: Part) -> list[Student]:
        return [s for s in self.students if not self.entries.mark(s, part).settled]

    def first(self, part: Part) -> str:
        return self.link((self.left(part) or self.students)[0], part)

    def show(self, template: str, **values: Any) -> None:
        text = TEMPLATES.get_template(template).render(view=self, **values)
        self.write(text.encode(errors="replace"))


class Start(ClassPage):
    def get(self) -> None:
        self.show("start.html", part=next(filter(self.left, self.parts), self.parts[0]))


class WholeNotebook(ClassPage):
    def get(self) -> None:
        student, part = self.chosen()
        folder, record = self.settings["folder"], student.notebook
        cells = read_cells(folder, record) if record else []
        self.show("notebook.html", student=student, part=part, cells=cells)


class Answer(ClassPage):
    def get(self) -> None:
        self.form(*self.chosen())

    def post(self) -> None:
        student, part = self.chosen()
        points, comment = map(self.get_body_argument, ("points", "comment"))
        comment = comment.replace("\r\n", "\n")
        try:
            if self.get_body_argument("seen") != self.state(student, part):
                raise ValueError(CONFLICT)
            if points and not re.fullmatch(r"\d*[.,]?\d{1,2}", points):
                raise ValueError("Give the points as a number, such as 3 or 2.5.")
            value = float(points.replace(",", ".")) if points else None
            if points or comment or self.entries.mark(student, part).entry:
                self.entries.add(student, part, value, comment)
        except (ValueError, OSError) as error:
            self.form(student, part, error=str(error), typed=(points, comment))
            return
        then = self.get_body_argument("then", "")
        ours = re.fullmatch(r"(answer|notebook|\./)\?[\w=&%+.~-]*", then)
        self.redirect(then if ours else self.onwards(student, part), status=303)

    def onwards(self, student: Student, part: Part) -> str:
        """The next answer to this question that needs a mark, or else the overview."""
        at = self.students.index(student)
        for other in self.students[at + 1 :] + self.students[: at + 1]:
            if not self.entries.mark(other, part).settled:
                return self.link(other, part)
        return self.link(student, part, to="./")

    def state(self, student: Student, part: Part) -> str:
        """What the form was filled in against. A save is refused if it has moved on."""
        work = student.answers.get(part.name), student.marks.get(part.name), part.points
        return digest(work, self.entries.history(student, part))

    def form(self, student: Student, part: Part, **values: Any) -> None:
        marks = {each.id: self.entries.mark(each, part) for each in self.students}
        entries = [mark.entry for mark in marks.values() if mark.entry]
        used = Counter(
            (entry.points, entry.comment) for entry in entries if entry.comment
        )
        earlier = [pair for pair, _ in used.most_common()]
        values |= {"student": student, "part": part, "marks": marks, "earlier": earlier}
        self.show("answer.html", **values)
