"""The running package as a wheel, made with no build tool and no network."""

import base64
import hashlib
from collections.abc import Mapping
from importlib.metadata import distribution
from pathlib import Path

from shrinkbook.course import MASTERS
from shrinkbook.saving import write_whole, zipped
from shrinkbook.site.sources import PACKAGE, files_in

WHEEL = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def wheel_name() -> str:
    """The wheel's file name, from which pip reads the version."""
    return f"shrinkbook-{distribution('shrinkbook').version}-py3-none-any.whl"


def write_wheel(folder: Path, book: Mapping[str, bytes] | None = None) -> Path:
    """Write the wheel into `folder` and return its path.

    It holds the files of `book`, by their paths from the book's root. It is meant for
    a public site, so it leaves out the assignments' masters, which have the solutions.
    """
    files = {
        file.relative_to(PACKAGE.parent).as_posix(): file.read_bytes()
        for file in files_in(PACKAGE)
        if MASTERS not in file.parents
    }
    files |= {f"shrinkbook/_book/{name}": data for name, data in (book or {}).items()}

    installed = distribution("shrinkbook")
    info = f"shrinkbook-{installed.version}.dist-info"
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        files[f"{info}/{name}"] = str(installed.read_text(name)).encode()
    files[f"{info}/WHEEL"] = WHEEL.encode()
    record = [f"{name},{_digest(data)},{len(data)}" for name, data in files.items()]
    files[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,\n"]).encode()

    write_whole(folder / wheel_name(), zipped(files))
    return folder / wheel_name()


def _digest(data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest())
    return "sha256=" + digest.decode().rstrip("=")
