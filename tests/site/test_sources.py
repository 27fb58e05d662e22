import shutil

import pytest

from shrinkbook.site import BookError, sources
from shrinkbook.site.build import build, output_folder
from shrinkbook.site.sources import clone_at, copy_book, local_book, readers_copy


@pytest.fixture
def shipped(small_book, tmp_path, monkeypatch):
    """Stand the small book in for the one in the wheel."""
    package = tmp_path / "package"
    shutil.copytree(small_book, package / "_book")
    monkeypatch.setattr(sources, "PACKAGE", package)
    return package / "_book"


@pytest.fixture
def no_assignments(monkeypatch):
    """Leave out the slowest part of a copy."""
    monkeypatch.setattr(sources, "assign", lambda folder: [])


def contents(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes()
        for file in folder.rglob("*")
        if file.is_file()
    }


@pytest.mark.parametrize("name", ["taken", "taken/notes.txt"])
def test_copy_never_overwrites(small_book, tmp_path, name):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken/notes.txt").write_bytes(b"mine")
    with pytest.raises(BookError, match="never overwrites"):
        copy_book(small_book, tmp_path / name)
    assert contents(tmp_path / "taken") == {"notes.txt": b"mine"}


@pytest.mark.parametrize("written", range(1, 5))
@pytest.mark.parametrize("command", ["copy", "lab"])
def test_an_interrupted_copy_is_finished_and_keeps_edits(
    shipped, tmp_path, no_assignments, monkeypatch, written, command
):
    copy, write = tmp_path / "my-shrinkbook", sources.write_whole

    def write_until_stopped(path, content):
        write(path, content)
        if len(sources.files_in(copy)) == written:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(sources, "write_whole", write_until_stopped)
        copy_book(shipped, copy)
    (copy / "book/index.ipynb").write_bytes(b"my edit")
    copy_book(shipped, copy) if command == "copy" else readers_copy(tmp_path)
    assert contents(copy) == contents(shipped) | {"book/index.ipynb": b"my edit"}


def test_an_interrupted_assignment_from_a_site_wheel_is_copied_again(
    shipped, tmp_path, monkeypatch
):
    monkeypatch.setattr(sources, "MASTERS", tmp_path / "absent")
    ready = shipped / sources.ASSIGNMENTS
    sources.write_whole(ready / "1-ridge/1-ridge.ipynb", b"questions")

    def stop(*paths, **options):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "copyfile", stop)
        sources.add_assignments(tmp_path / "mine")
    sources.add_assignments(tmp_path / "mine")
    assert contents(tmp_path / "mine") == contents(ready)


def test_the_book_is_found_from_inside_but_another_book_is_not(small_book, tmp_path):
    assert local_book(small_book / "book") == small_book
    (tmp_path / "_config.yml").write_bytes(b"title: My blog")
    assert local_book(tmp_path) is None


def test_lab_makes_a_copy_without_solutions_and_keeps_edits(shipped, tmp_path):
    (shipped / "book/assignments").mkdir()
    (shipped / "book/assignments/solved.ipynb").write_bytes(b"someone's answers")
    copy = readers_copy(tmp_path)
    assert copy == tmp_path / "my-shrinkbook"
    assert not (copy / "book/assignments/solved.ipynb").exists()
    assignments = sorted(copy.glob("book/assignments/**/*.ipynb"))
    assert assignments
    assert not any(b"BEGIN SOLUTION" in data for data in contents(copy).values())

    for file in (copy / "book/one.ipynb", assignments[0]):
        file.write_bytes(b"my edit")
    before = contents(copy)
    assert readers_copy(tmp_path) == readers_copy(copy / "book") == copy
    assert contents(copy) == before
    assert output_folder(tmp_path) == tmp_path / "_build/html"  # not the copy's


def test_lab_in_a_clone_opens_a_copy_of_that_clone(small_book, no_assignments):
    (small_book / "src/shrinkbook").mkdir(parents=True)
    copy = readers_copy(small_book / "book")
    assert copy == readers_copy(copy) == small_book / "my-shrinkbook"
    assert contents(copy / "book") == contents(small_book / "book")
    assert clone_at(small_book / "book") == local_book(small_book) == small_book
    with pytest.raises(BookError, match="originals are in a clone"):
        clone_at(copy)


def test_a_build_elsewhere_leaves_the_package_and_other_files_alone(
    shipped, tmp_path, write_page
):
    write_page(shipped / "book/one.ipynb", "# One", "open('litter', 'wb').close()")
    for name in ("source/_toc.yml", "executed/book/one/notes", "html/book/mine.html"):
        sources.write_whole(tmp_path / "_build" / name, b"mine")
    before, mine = contents(shipped), contents(tmp_path / "_build")
    assert (build(tmp_path) / "book/one.html").exists()
    assert contents(shipped) == before
    assert mine.items() <= contents(tmp_path / "_build").items()


def test_an_upgrade_reaches_the_sources_of_such_a_build(small_book, tmp_path):
    (small_book / "book/one.ipynb").write_bytes(b"old")
    sources.copy_sources(small_book, tmp_path / "kept")
    (small_book / "book/one.ipynb").write_bytes(b"new")
    sources.copy_sources(small_book, tmp_path / "kept", update=True)
    assert contents(tmp_path / "kept") == contents(small_book)
