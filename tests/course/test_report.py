"""Only a likeness beyond chance is pointed out."""

import ast
import re
from pathlib import Path

import pytest

from shrinkbook.course import MASTERS, names
from shrinkbook.course.grading.report import alike
from shrinkbook.course.grading.submission import code_answers
from shrinkbook.course.master import read_master


def disguised(source):
    """The same code with other names, no comments and another layout."""
    tree = ast.parse(source)
    found = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    own = {node.id for node in found if isinstance(node.ctx, ast.Store)}
    own |= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    for node in ast.walk(tree):
        for field in ("id", "arg"):
            if getattr(node, field, "") in own and not isinstance(node, ast.keyword):
                setattr(node, field, f"my_{getattr(node, field)}")
    return ast.unparse(tree)


def groups(master, **sources):
    works = {name: code_answers({1: code}, master) for name, code in sources.items()}
    return [group.members for group in alike(master, works)]


@pytest.mark.parametrize("name", names())
def test_a_disguised_copy_is_found_and_other_work_or_a_blank_is_not(name, solutions):
    master = read_master(MASTERS / f"{name}.ipynb")
    other = (Path(__file__).with_name("other_ways") / f"{name}.py").read_text("utf-8")
    blank = "\n".join(
        f"def {name}(x):\n    'Hint.'\n    ..." for name in master.functions
    )
    works = {"a": solutions(name), "b": disguised(solutions(name)), "c": other}
    assert groups(master, **works, d=blank, e=blank) == [["a", "b"]]


def test_short_or_common_answers_are_not_pointed_out(classroom, solutions):
    short = "\n".join(classroom.right)
    assert groups(read_master(classroom.master), a=short, b=short) == []

    master = read_master(MASTERS / "1-ridge.ipynb")
    (common,) = re.findall(r"(?s)def fit_ridge.*?(?=\ndef )", solutions("1-ridge"))
    works = {f"s{n}": f"{common}\ndef fit_towards(): return {n}" for n in range(20)}
    assert groups(master, s0=works["s0"], s1=works["s1"]) == [["s0", "s1"]]
    assert groups(master, **works) == []


def test_a_large_ring_is_not_taken_for_a_common_answer(solutions):
    source = solutions("1-ridge")  # each changes one answer a little
    ring = {f"s{n:02}": source.replace("= 1\n", f"= {n}\n") for n in range(40)}
    assert len(set(ring.values())) == 40
    assert groups(read_master(MASTERS / "1-ridge.ipynb"), **ring) == [list(ring)]


def test_own_masters_are_graded_by_a_package_that_has_none(classroom, monkeypatch):
    # The wheel from a website leaves the masters out.
    glob = Path.glob
    monkeypatch.setattr(
        Path,
        "glob",
        lambda path, *a, **k: [] if path == MASTERS else glob(path, *a, **k),
    )
    classroom.submit("s1", *classroom.right)
    assert classroom.grade()["s1"].score == 6
