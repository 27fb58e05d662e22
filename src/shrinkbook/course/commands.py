"""The commands assign, grade, mark and masters. Each imports only when it runs."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from shrinkbook.course.assignments import MASTERS, copy_masters, names
from shrinkbook.course.handout import assign
from shrinkbook.extras import require

FOR_PAGES = ("yaml", "jinja2", "markdown_it", "mdit_py_plugins", "nh3", "latex2mathml")


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    """Add the course's commands, each by ``add(name, function, description)``."""
    handing = add("assign", _assign, "write the student copies of the assignments")
    handing.add_argument("folder", type=Path, metavar="DIR", help="never overwritten")

    grading = add("grade", _grade, "grade the code of a class's notebooks")
    option = grading.add_argument
    option("name", metavar="NAME", help="the assignment, such as 1-ridge")
    download = "a folder or a zip: from Canvas, Moodle or Blackboard, or your own"
    option("download", type=Path, metavar="DOWNLOAD", help=download)
    option("--out", type=Path, required=True, metavar="DIR", help="gets the results")
    sheet = "the platform's exported sheet, to fill in as DIR/gradebook.csv"
    option("--gradebook", type=Path, metavar="FILE", help=sheet)
    option("--column", metavar="TITLE", help="its column, if that is not obvious")
    option("--code-only", action="store_true", help="give it the marks for code alone")
    option("--jobs", type=_count, metavar="N", help="how many at once (default: cores)")
    seconds = "CPU time for one statement or one hidden call (default: 10)"
    option("--seconds", type=_count, metavar="N", help=seconds)
    trusted = "run without the sandbox: submissions can then do all that you can"
    option("--trusted", action="store_true", help=trusted)

    marking = add("mark", _mark, "open the page for marking written answers")
    option = marking.add_argument
    option("folder", type=Path, metavar="DIR", help="the --out folder of grade")
    option("--no-browser", action="store_true", help="only print the address")

    own = "your own folder of masters (default: the book's)"
    for option in (handing.add_argument, grading.add_argument):
        option("--masters", type=Path, default=MASTERS, metavar="DIR", help=own)
    copying = add("masters", _masters, "copy the assignments with their solutions")
    copying.add_argument("folder", type=Path, metavar="DIR", help="a new folder")


def _count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 3600:
        raise argparse.ArgumentTypeError("must be a whole number from 1 to 3600")
    return int(text)


def _assign(args: argparse.Namespace) -> None:
    written = assign(args.folder, args.masters)
    for copy in (args.folder / name for name in names(args.masters)):
        print(f"Wrote {copy}" if copy in written else f"Kept {copy}: it exists already")


def _masters(args: argparse.Namespace) -> None:
    copy_masters(args.folder)
    print(f"Copied the masters. Give assign and grade: --masters {args.folder}")


def _grade(args: argparse.Namespace) -> int:
    for module in ("tqdm", "packaging", *FOR_PAGES):
        require(module, "course")
    from shrinkbook.course.grading import grade
    from shrinkbook.course.sandbox import Limits

    try:
        grades = grade(
            args.name.removesuffix(".ipynb"),
            args.download,
            args.out,
            masters=args.masters,
            gradebook=args.gradebook,
            column=args.column,
            code_only=args.code_only,
            trusted=args.trusted,
            limits=Limits(seconds=args.seconds or Limits.seconds),
            jobs=args.jobs,
        )
    except KeyboardInterrupt:
        print("Stopped. Run the same command to carry on from here.", file=sys.stderr)
        return 130
    print(*grades.summary, sep="\n")
    return 0


def _mark(args: argparse.Namespace) -> None:
    for module in ("tornado", *FOR_PAGES):
        require(module, "course")
    from shrinkbook.course.desk import mark

    print(*mark(args.folder, browser=not args.no_browser), sep="\n")
