"""Write a file or a folder in full or not at all, and zip files reproducibly."""

import io
import os
import secrets
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path


def write_whole(path: Path, content: bytes, *, sync: bool = False) -> None:
    """Write `content` to `path`, so that a failure leaves any old file as it was.

    As with a plain write, a link is followed and the old permissions stay. `sync`
    waits for the disk, for a file that could not be made again after a power cut.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Yield a place to make a folder, which becomes `path` only if the block ends."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as staging:
        draft = Path(staging, path.name)
        yield draft
        draft.rename(path)


def zipped(files: Mapping[str, bytes]) -> bytes:
    """A zip of `files`, with no dates, so that equal files give equal bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name.encode(errors="replace").decode())  # as UTF-8
            entry.external_attr = 0o100644 << 16  # a file that all may read
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
