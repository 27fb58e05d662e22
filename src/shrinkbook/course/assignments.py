"""The book's assignments: a folder of master notebooks, solutions included."""

import shutil
from pathlib import Path

# Resolved, since the website leaves out the solutions by comparing paths with this.
MASTERS = Path(__file__).resolve().with_name("masters")


def names(masters: Path = MASTERS) -> list[str]:
    """List the assignments in a folder of masters, such as ``1-ridge``."""
    found = sorted(path.stem for path in Path(masters).glob("[!.]*.ipynb"))
    if not found:
        raise ValueError(f"there is no master notebook in {masters}")
    return found


def copy_masters(folder: Path) -> None:
    """Copy the book's masters to a new or empty folder."""
    if Path(folder).exists() and any(Path(folder).iterdir()):
        raise ValueError(f"{folder} is not empty; name a new folder for the masters")
    hidden = shutil.ignore_patterns(".*")
    shutil.copytree(MASTERS, folder, dirs_exist_ok=True, ignore=hidden)
