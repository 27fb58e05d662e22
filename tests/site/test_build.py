import os
import re
import shutil
import subprocess
import sys

import pytest

from shrinkbook.site.kernel import read_notebook
from shrinkbook.site.sources import PACKAGE

PLAIN = ("-c", "from jupyter_book.cli.main import main; main(['build', '.'])")
OURS = ("-m", "shrinkbook", "build")
STRICT = (*OURS, "--strict")
ONLY_AT_FIRST = """
import pathlib, sys
if not (seen := pathlib.Path(".seen")).exists():
    seen.touch()
    {}
"""


def build(root, program=OURS):
    """Build in a new process, which prefers a package in `root`/src."""
    return subprocess.run(
        [sys.executable, *program],
        cwd=root,
        env=os.environ | {"PYTHONPATH": str(root / "src"), "PYTHONIOENCODING": "utf-8"},
        capture_output=True,
        encoding="utf-8",
    )


def executed(run):
    assert run.returncode == 0, run.stderr
    return sorted(re.findall(r"(\w+)\.ipynb ran in", run.stdout))


def page(root, name):
    return (root / f"_build/html/book/{name}.html").read_text(encoding="utf-8")


def test_only_changed_code_runs_again(small_book, write_page):
    one = small_book / "book/one.ipynb"
    assert executed(build(small_book)) == ["index", "one"]
    assert "12321" in page(small_book, "one")
    download = small_book / "_build/html/_sources/book/one.ipynb"
    assert read_notebook(download).cells[1:] == read_notebook(one).cells

    written = (small_book / "_build/html/book/one.html").stat().st_mtime_ns
    assert executed(build(small_book)) == []
    assert (small_book / "_build/html/book/one.html").stat().st_mtime_ns == written

    write_page(one, "# 1. One", "print(222 * 222)")
    write_page(small_book / "book/index.ipynb", "# New words", "print(6 * 7)")
    assert executed(build(small_book)) == ["one"]
    assert "49284" in page(small_book, "one")
    assert "New words" in page(small_book, "index")
    assert "</span>42\n" in page(small_book, "index")


@pytest.mark.slow
def test_plain_jupyter_book_notices_a_change_in_the_package(small_book, write_page):
    package = shutil.copytree(PACKAGE, small_book / "src/shrinkbook")
    code = "from shrinkbook.probe import WORD; print(WORD)"
    write_page(small_book / "book/one.ipynb", "# 1. One", code)
    for word in ("aardvark", "zebrafish"):
        (package / "probe.py").write_text(f"WORD = {word!r}", encoding="utf-8")
        assert executed(build(small_book, PLAIN)) == ["index", "one"]
        assert word in page(small_book, "one")


def test_a_failing_cell_is_named_and_gets_another_try(small_book, write_page):
    code = ("print(222 * 222)", ONLY_AT_FIRST.format("1 / 0"))
    write_page(small_book / "book/one.ipynb", "# 1. One", *code)
    run = build(small_book)
    assert run.returncode == 1
    assert "one.ipynb, cell 3" in run.stderr
    assert "ZeroDivisionError" in run.stderr
    assert "sphinx" not in run.stderr  # no traceback of the build itself
    assert "no output after a failed cell" in run.stderr
    assert "49284" in page(small_book, "one")
    assert "ZeroDivisionError" in page(small_book, "one")

    assert executed(build(small_book)) == ["one"]
    assert "ZeroDivisionError" not in page(small_book, "one")


@pytest.mark.slow
def test_a_passing_warning_is_survived_and_not_cached(small_book, write_page):
    code = ONLY_AT_FIRST.format("print('building the font cache', file=sys.stderr)")
    write_page(small_book / "book/one.ipynb", "# 1. One", code)
    run = build(small_book)
    assert executed(run) == ["index", "one"]
    assert "stderr was found" in run.stderr
    assert executed(build(small_book, STRICT)) == ["one"]


def test_a_warning_fails_every_strict_build_until_it_is_mended(small_book):
    (small_book / "book/one.ipynb").unlink()
    (small_book / "book/one.md").write_bytes(b"# 1. One\n\n### A skipped level\n")
    for _ in range(2):
        run = build(small_book, STRICT)
        assert run.returncode == 1
        assert "Non-consecutive header" in run.stderr


@pytest.mark.slow
def test_a_page_dropped_from_the_contents_leaves_the_site(small_book):
    assert executed(build(small_book)) == ["index", "one"]
    (small_book / "_toc.yml").write_bytes(b"format: jb-book\nroot: book/index\n")
    assert executed(build(small_book)) == []
    assert not (small_book / "_build/html/book/one.html").exists()
    assert "one.html" not in page(small_book, "index")
