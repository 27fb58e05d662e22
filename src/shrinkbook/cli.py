"""The shrinkbook command. Each subcommand imports what it needs only when it runs."""

import argparse
import contextlib
import io
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from shrinkbook.course.commands import add_commands
from shrinkbook.extras import require
from shrinkbook.site import BookError, CellError

MAX_PORT = 65535


def _require_builder() -> None:
    require("jupyter_book", "book")
    # jsonschema imports this checker of web addresses if it can. That takes longer
    # than a whole rebuild, and neither notebooks nor settings are checked with it.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def _serve(args: argparse.Namespace) -> None:
    _require_builder()
    from shrinkbook.site.build import build, output_folder
    from shrinkbook.site.serve import serving

    # Take the port first, so that a busy one is reported before a long build.
    with serving(output_folder(Path.cwd()), args.port) as address:
        try:
            build(Path.cwd())
        except CellError as error:  # the rest of the book is still worth reading
            print(f"shrinkbook: {error}", file=sys.stderr)
        print(f"Read the book at {address} (Ctrl+C stops it)", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            while True:
                time.sleep(60)


def _build(args: argparse.Namespace) -> None:
    _require_builder()
    from shrinkbook.site.build import build, build_pdf
    from shrinkbook.site.lite.python import copy_pyodide, needed_packages

    if args.pyodide:
        needed_packages(args.pyodide)  # report a wrong folder before a long build
    result = (build_pdf if args.pdf else build)(Path.cwd(), strict=args.strict)
    if args.pyodide:
        copy_pyodide(args.pyodide, result / "lite")
    print(f"Done: {result if args.pdf else result / 'index.html'}")


def _lab(args: argparse.Namespace) -> None:
    require("jupyterlab", "book")
    from jupyterlab.labapp import LabApp

    from shrinkbook.site.sources import clone_at, readers_copy

    root = (clone_at if args.originals else readers_copy)(Path.cwd())
    which = "the originals" if args.originals else "your own copy of the book"
    print(f"Opening {which}, in {root}", flush=True)
    LabApp.launch_instance(
        [
            f"--ServerApp.root_dir={root / 'book'}",
            "--LabApp.default_url=/lab/tree/index.ipynb",
            *args.options,
        ]
    )


def _copy(args: argparse.Namespace) -> None:
    require("otter", "course")
    from shrinkbook.site.sources import copy_book, shipped_book

    copy_book(shipped_book(), args.folder)
    print(f"Copied the book to {args.folder}. In there, run: shrinkbook lab")


def _tidy(args: argparse.Namespace) -> None:
    _require_builder()
    from shrinkbook.site.tidy import tidy

    faults = []
    for path in args.notebooks:
        faults += [f"{path} {fault}" for fault in tidy(path)]
        print(f"Tidied {path}", flush=True)
    if faults:
        raise BookError("still to mend:\n" + "\n".join(faults))


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > MAX_PORT:
        raise argparse.ArgumentTypeError(f"must be a whole number from 0 to {MAX_PORT}")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="shrinkbook",
        description="A book on ridge regression and the truncated SVD. "
        "To start reading, run: shrinkbook serve",
    )
    parser.set_defaults(run=lambda args: parser.print_help())
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def add(name: str, run: Callable, does: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=does, description=does)
        command.set_defaults(run=run)
        return command

    serve = add("serve", _serve, "build what is stale and serve the site on 127.0.0.1")
    serve.add_argument(
        "--port", type=_port, default=8000, help="default 8000; 0 takes any free port"
    )
    build = add("build", _build, "build the site in _build/html")
    edition = build.add_mutually_exclusive_group().add_argument
    edition("--pdf", action="store_true", help="make the print edition")
    offline = "serve the browser's Python from the site, out of this copy of Pyodide"
    edition("--pyodide", type=Path, metavar="DIR", help=offline)
    build.add_argument("--strict", action="store_true", help="fail on any warning")
    lab = add("lab", _lab, "open your own copy of the book in JupyterLab")
    lab.epilog = "Any further options go to JupyterLab."
    lab.add_argument(
        "--originals", action="store_true", help="edit a clone's own pages instead"
    )
    copy = add("copy", _copy, "write the book's sources to a new or empty folder")
    copy.add_argument("folder", type=Path, metavar="DIR")
    tidy = add("tidy", _tidy, "re-execute notebooks and save them ready to commit")
    tidy.add_argument("notebooks", nargs="+", type=Path, metavar="NOTEBOOK")
    add_commands(add)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line `argv` and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot take λ
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = _parser()
    args, unknown = parser.parse_known_args(argv)
    if unknown and args.run is not _lab:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    args.options = unknown
    try:
        return args.run(args) or 0
    except (BookError, ModuleNotFoundError, OSError, ValueError) as error:
        print(f"shrinkbook: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
