"""Downloads and gradebooks are read as they come, with no notebook being run."""

import shutil
import zipfile

import pytest

from shrinkbook.course.notebooks import Ungradable
from shrinkbook.course.platforms import files as limits
from shrinkbook.course.platforms.downloads import Submission, open_download
from shrinkbook.course.platforms.files import only_notebook
from shrinkbook.course.platforms.gradebook import Gradebook
from tests.course.made_up import PLATFORMS, download, sheet, user, zipped


@pytest.fixture
def read(tmp_path):
    """Give each student's notebook, or the reason that there is none, by id."""

    def content(student):
        try:
            return only_notebook(student.files).read(1) if student.files else None
        except Ungradable as reason:
            return str(reason)

    def read(files, unpacked=False):
        path = tmp_path / "class.zip"
        path.write_bytes(zipped(files))
        if unpacked:
            shutil.unpack_archive(path, path := tmp_path / "class")
        with open_download(path, tmp_path / "out") as students:
            read.students = students
            return {student.id: content(student) for student in students}

    return read


@pytest.mark.parametrize("unpacked", [False, True])
@pytest.mark.parametrize("around", ["", "Course export/"])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_each_student_comes_once_with_their_latest_attempt(
    platform, around, unpacked, read
):
    notebooks = [b"zero", b"one", b"two", b"three"]
    files = download(platform, notebooks) | {"by email.ipynb": "added", "list.csv": ""}
    found = read({around + name: data for name, data in files.items()}, unpacked)
    assert found.pop("by email") == b"added"
    assert found == {user(platform, n): x for n, x in enumerate([*notebooks, None])}
    late = [student.id for student in read.students if student.late]
    assert late == (["1001"] if platform == "Canvas" else [])


@pytest.mark.parametrize(
    "names, ids",
    [
        (
            ["LATE_anon_a1B2c_7_w.ipynb", "anon_99999_8_w.ipynb"],
            "anon_99999 anon_a1B2c",
        ),
        (["lee_ann_LATE_12_34_hw_1_2_x.ipynb", "李_13_35_w.ipynb"], "12 13"),
        (["Ann Lee_17_assignsubmission_file_work_1.ipynb"], "17"),
        (["Set_1_ann_attempt_2026-01-01-00-00-00_w_1_2_x.ipynb"], "ann"),
        (["hw_1_2_ann.ipynb", "hw_1_2_bo.ipynb"], "hw_1_2_ann hw_1_2_bo"),
        (["class/ann.ipynb", "class/bo.ipynb", "__MACOSX/class/._bo.ipynb"], "ann bo"),
        (["../../ann.ipynb", "/bo.ipynb", "C:\\cy.ipynb"], "C_ ann bo"),
    ],
)
def test_other_forms_of_names(names, ids, read, tmp_path):
    assert sorted(read(dict.fromkeys(names, "x"))) == ids.split()
    assert [path.name for path in tmp_path.iterdir()] == ["class.zip"]


def test_no_notebook_is_picked_by_guessing(read):
    names = ["a_1_7_work.ipynb", "a_1_8_scratch.ipynb", "b_2_9_work.ipynb"]
    assert read(dict.fromkeys(names, "x"))["1"].startswith("several notebooks")


@pytest.mark.parametrize(
    "extra, cause",
    [({"export/submission_metadata.yml": ""}, "Gradescope"), ({}, "several notebooks")],
)
def test_an_unknown_layout_is_called_that(extra, cause, read):
    files = {f"export/submission_{n}/work.ipynb": "x" for n in range(3)} | extra
    with pytest.raises(ValueError, match=f"not one that shrinkbook knows.*{cause}"):
        read(files, unpacked=True)


def test_a_students_zip_is_opened_within_limits(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ZIP_MEGABYTES", 1)
    once = zipped({"../../work.ipynb": "x"})
    twice = zipped({"in.zip": once})
    found = read(
        {
            "once.zip": once,
            "twice.zip": twice,
            "deep.zip": zipped({"in.zip": twice}),
            "wide.zip": zipped({f"{n}.zip": zipped({}) for n in range(10)}),
            "bomb.zip": zipped({"work.ipynb": bytes(2**21)}),
            "large.zip": zipped({"a": bytes(2**21)}, zipfile.ZIP_STORED),
            "cut.zip": once[:30],
            "bzip.zip": zipped({"work.ipynb": "x"}, zipfile.ZIP_BZIP2),
        }
    )
    assert (found.pop("once"), found.pop("twice")) == (b"x", b"x")
    assert {id: reason.partition(":")[0] for id, reason in found.items()} == {
        **dict.fromkeys(["deep", "wide", "bomb", "large"], "too large"),
        "cut": "corrupt",
        "bzip": "unreadable",
    }


@pytest.fixture
def fill(tmp_path):
    def fill(platform, content, marks, column=None, name="toy"):
        (tmp_path / "sheet.csv").write_bytes(content)
        students = [Submission(id, id, id, platform=platform) for id in marks]
        book = Gradebook(tmp_path / "sheet.csv", students)
        return book.filled(book.column(name, column, {8}), marks)

    return fill


@pytest.mark.parametrize("platform", PLATFORMS)
def test_only_the_marks_change_and_the_rest_are_listed(platform, fill):
    given = {0: "7.5", 1: "", 3: "0", 4: "8", 9: "1"}
    marks = {user(platform, number): mark for number, mark in given.items()}
    content, remarks = fill(platform, sheet(platform, ["", "", "", "2", "EX"]), marks)
    assert content == sheet(platform, ["7.5", "", "", "0", "EX"])
    says = {1: "not fully", 2: "absent", 3: "had 2", 4: "excused", 9: "no row"}
    assert len(remarks) == len(says)
    assert all(says[number] in remarks[user(platform, number)] for number in says)


def test_a_translated_worksheet_keeps_its_decimal_comma_and_its_encoding(fill):
    text = 'ID,Name,Bewertung,Bestwertung\nTeilnehmer/in17,Jörg,{},"8,00"\n'
    content, _ = fill("Moodle", text.format("").encode("cp1252"), {"17": "6.5"})
    assert content == text.format('"6,5"').encode("cp1252")


def test_a_plain_folder_is_matched_by_any_column_of_ids(fill):
    content, _ = fill("", sheet("Canvas", ["", ""]), {"001": "3"})
    assert content == sheet("Canvas", ["", "3"])


def test_a_doubt_about_the_sheet_is_asked_about(fill):
    empty, marks = sheet("Canvas", [""]), {"1000": "3"}
    with pytest.raises(ValueError, match=r"--column and one of 'Quiz \(70\)', 'Toy"):
        fill("Canvas", empty, marks, name="1-ridge")
    assert fill("Canvas", empty, marks, "toy", "1-ridge")[0] == sheet("Canvas", ["3"])
    with pytest.raises(
        ValueError, match=r"out of 100\.00, and these marks are out of 8"
    ):
        fill("Canvas", sheet("Canvas", [""], most=100), marks)
    with pytest.raises(ValueError, match=r"no row .* has a student's id"):
        fill("Canvas", sheet("Moodle", [""]), marks)
    for content in (b"", b"Marks\n" + empty, zipped({"xl/workbook.xml": "a,b\nc,d"})):
        with pytest.raises(ValueError, match="does not start with a row of headings"):
            fill("Canvas", content, marks)
