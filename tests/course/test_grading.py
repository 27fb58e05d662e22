"""The command as an instructor meets it: its files, and a second run."""

import csv
import html
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest

from shrinkbook.cli import main
from shrinkbook.course import MASTERS, assign, notebooks
from shrinkbook.course.grading import grader


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def command(room):
    return [
        "grade",
        "toy",
        f"{room.inbox}",
        f"--out={room.out}",
        f"--masters={room.masters}",
    ]


def test_the_table_opens_in_a_spreadsheet_with_names_as_text(classroom):
    students = ["学生01", "=1+1", "@a", "-2", "a;=1", 'a,"b"', "s.1"]
    for student in students:
        classroom.submit(student, *classroom.right[:2])
    assert main(command(classroom)) == 0
    content = (classroom.out / "grades.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    table = rows(classroom.out / "grades.csv")
    assert set(table) == {"学生01", "'=1+1", "'@a", "'-2", "a;=1", 'a,"b"', "s.1"}
    assert table["学生01"] == {
        "student": "学生01", "score": "4", "max": "6", "status": "ok",
        "double": "2", "total": "2", "negate": "0", "why": "", "how": "",
        "total_": "", "total_max": "8", "to_mark": "why how", "flagged": "",
        "id": "学生01", "late": "",
    }  # fmt: skip
    assert {p.stem for p in (classroom.out / "feedback").iterdir()} == set(students)


def test_a_file_that_cannot_be_run_has_a_reason_and_no_score(
    classroom, handouts, monkeypatch, capsys
):
    inbox = classroom.inbox
    good = classroom.submit("good", *classroom.right).read_text("utf-8")
    monkeypatch.setattr(notebooks, "MAX_MEGABYTES", 1)
    files = {
        "cut.ipynb": (good[:40], "corrupt"),
        "empty.ipynb": ("", "corrupt"),
        "deep.ipynb": ("[" * 100_000, "corrupt"),
        "list.ipynb": ("[1]", "not a notebook"),
        "odd.ipynb": ('{"cells": [{"cell_type": "code", "source": 3}]}', "not a note"),
        "large.ipynb": (good + " " * 2**20, "too large"),
        "report.pdf": ("%PDF", "not a notebook"),
        "other.ipynb": (
            (handouts / "3-svd/3-svd.ipynb").read_text("utf-8"),
            "wrong assign",
        ),
        "nothing.ipynb": ('{"cells": []}', "wrong assignment"),
    }
    for name, (content, _) in files.items():
        (inbox / name).write_text(content)
    (inbox / "folder").mkdir()
    (inbox / "link.ipynb").symlink_to(classroom.master)
    (inbox / ".DS_Store").touch()
    files |= {"folder": ("", "not a notebook"), "link": ("", "not a notebook")}

    main(command(classroom))
    table = rows(classroom.out / "grades.csv")
    assert table.pop("good")["score"] == "6"
    assert len(table) == len(files)
    for name, (_, reason) in files.items():
        row = table[name.removesuffix(".ipynb")]
        assert row["status"].startswith(reason)
        assert (row["score"], row["max"], row["double"]) == ("", "6", "")
    assert "Graded 1 of 12" in capsys.readouterr().out


def test_odd_but_honest_files_are_graded(classroom):
    good = classroom.submit("twin", *classroom.right).read_text("utf-8")
    (classroom.inbox / "twin.IPYNB").write_text(good)
    (classroom.inbox / "bom.ipynb").write_text(good, encoding="utf-8-sig")
    (classroom.inbox / os.fsdecode("学生.ipynb".encode("gbk"))).write_text(good)
    classroom.out = classroom.inbox / "results"
    for _ in range(2):
        main(command(classroom))
    table = rows(classroom.out / "grades.csv")
    assert [row["score"] for row in table.values()] == ["6"] * 4


def test_a_folder_for_each_student_is_graded_under_its_name(classroom):
    good = classroom.submit("good", *classroom.right)
    for name in [
        "Ann Lee_17_file/toy.ipynb",
        "Ann Lee_17_file/notes.txt",
        "Ann Lee_17_file/.ipynb_checkpoints/toy-checkpoint.ipynb",
        "李/upload/toy.IPYNB",
        "李/__MACOSX/toy.ipynb",
        "李/upload/._toy.ipynb",
        "twice/toy.ipynb",
        "twice/toy (1).ipynb",
    ]:
        (classroom.inbox / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(good, classroom.inbox / name)
    good.unlink()
    for student in ("file link", "folder link"):
        (classroom.inbox / student).mkdir()
    (classroom.inbox / "file link/toy.ipynb").symlink_to(classroom.master)
    (classroom.inbox / "folder link/work").symlink_to(classroom.masters)
    (classroom.inbox / "link").symlink_to(classroom.masters)

    results = classroom.grade()
    assert {s: (r.score, r.status.partition(":")[0]) for s, r in results.items()} == {
        "Ann Lee_17_file": (6, "ok"),
        "李": (6, "ok"),
        "twice": (None, "several notebooks"),
        "file link": (None, "not a notebook"),
        "folder link": (None, "not a notebook"),
        "link": (None, "not a notebook"),
    }


def test_written_answers_are_found_wherever_they_were_typed(classroom, tmp_path):
    assign(tmp_path, classroom.masters)
    copy = nbformat.read(tmp_path / "toy/toy.ipynb", 4)
    why, how = (i for i, cell in enumerate(copy.cells) if "### Say" in cell.source)
    copy.cells[how].source += "\n\nTyped into the question."
    copy.cells.insert(how + 1, nbformat.v4.new_code_cell("# And as a comment."))
    copy.cells.append(nbformat.v4.new_code_cell("scratch_work = 1"))
    copy.cells[why + 1].source = "Because\nof this."
    copy.cells.insert(why + 2, nbformat.v4.new_markdown_cell("And 这个."))
    nbformat.write(copy, classroom.inbox / "s1.ipynb")
    assert classroom.grade()["s1"].written == {
        "why": "Because\nof this.\n\nAnd 这个.",
        "how": "Typed into the question.\n\n# And as a comment.",
    }
    assert "The rubric for why" in (classroom.out / "written.html").read_text("utf-8")
    assert "rubric" not in (classroom.out / "feedback/s1.html").read_text("utf-8")


def test_students_text_stays_text_on_every_page(classroom):
    markup = "<script>alert(1)</script>"
    raises = f"def double(x):\n    raise ValueError({markup!r})"
    classroom.submit("<img src=x>", raises, "double(1)", text=[markup])
    classroom.grade()
    for page in ("written.html", "feedback/<img src=x>.html"):
        text = (classroom.out / page).read_text("utf-8")
        assert html.escape(markup) in text
        assert "<script" not in text
        assert "<img" not in text


def test_a_second_run_grades_only_what_changed_and_keeps_edits(classroom, monkeypatch):
    first = classroom.submit("s1", *classroom.right)
    classroom.submit("s2", classroom.right[0])
    before = first.read_bytes(), first.stat().st_mtime_ns
    classroom.grade()
    edited = [classroom.out / "grades.csv", classroom.out / "feedback/s1.html"]
    for path in edited:
        path.write_text("the instructor's edit")

    marked, mark = [], grader.Grader.mark
    monkeypatch.setattr(
        grader.Grader, "mark", lambda *args: marked.append(1) or mark(*args)
    )
    classroom.submit("s2", *classroom.right[:2])
    classroom.grade()
    assert len(marked) == 1
    assert rows(classroom.out / "grades.new.csv")["s2"]["score"] == "4"
    assert "4 of 6" in (classroom.out / "feedback/s2.html").read_text("utf-8")

    edited.append(classroom.out / "grades.new.csv")
    edited[-1].write_text("the instructor's edit")
    classroom.edit_master("return -x", "return +x")
    classroom.grade()
    assert rows(classroom.out / "grades.new2.csv")["s1"]["score"] == "4"
    assert {path.read_text("utf-8") for path in edited} == {"the instructor's edit"}
    assert (first.read_bytes(), first.stat().st_mtime_ns) == before


def test_an_interrupted_run_keeps_what_was_finished_and_nothing_else(classroom):
    classroom.submit("s1", *classroom.right)
    classroom.submit("s2", "import time\ntime.sleep(50)", *classroom.right)
    start = (
        "import signal, sys; from shrinkbook.cli import main; "
        "signal.signal(signal.SIGINT, signal.default_int_handler); sys.exit(main())"
    )
    arguments = [sys.executable, "-c", start, *command(classroom), "--jobs=2"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as run:
        while run.poll() is None and not any(classroom.out.glob(".*/*.json")):
            time.sleep(0.05)
        run.send_signal(signal.SIGINT)
        assert "Run the same command" in run.communicate(timeout=30)[1]
    assert run.returncode == 130
    saved = [json.loads(p.read_text("utf-8")) for p in classroom.out.rglob("*.json")]
    assert [sum(result["marks"].values()) for result in saved] == [6]


def test_a_wrong_command_gets_one_clear_line(classroom, capsys):
    def complaint(name, inbox, out):
        assert main(["grade", name, str(inbox), "--out", str(out)]) == 1
        return capsys.readouterr().err.splitlines()[-1]

    inbox, out = classroom.inbox, classroom.out
    assert "choose from 1-ridge, " in complaint("ridge", inbox, out)
    assert "no .ipynb file" in complaint("1-ridge", inbox, out)
    path = classroom.submit("s1", *classroom.right)
    assert "not a folder" in complaint("1-ridge", path, out)
    assert "another folder" in complaint("1-ridge", inbox, inbox)
    classroom.grade()
    assert "holds the grades of toy" in complaint("3-svd", inbox, out)


@pytest.mark.slow
def test_a_class_of_100(classroom, handouts, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    from benchmarks.grading import NAME, write_class

    expected = write_class(handouts, classroom.inbox, 100)
    results = classroom.grade(NAME, masters=MASTERS)
    assert {student: result.score for student, result in results.items()} == expected
