"""Turn master notebooks into student copies."""

from pathlib import Path

from shrinkbook.course.assignments import MASTERS, names
from shrinkbook.extras import require
from shrinkbook.saving import whole_folder


def assign(folder: Path, masters: Path = MASTERS) -> list[Path]:
    """Give `folder` a student copy of each master, with its self-checks and its data.

    Each goes in a subfolder, and one that exists is left as it is. Returns the
    subfolders that were written.
    """
    folder, masters = Path(folder), Path(masters)
    missing = [name for name in names(masters) if not (folder / name).exists()]
    for name in missing:
        require("otter", "course")
        from shrinkbook.course.handout.copies import write_copy

        with whole_folder(folder / name) as draft:  # a second run would keep half of it
            write_copy(masters / f"{name}.ipynb", draft)
    return [folder / name for name in missing]
