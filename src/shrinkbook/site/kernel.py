"""Read and write a notebook, and run it from top to bottom in a fresh kernel."""

import os
import re
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from shrinkbook.saving import write_whole
from shrinkbook.site import BookError, CellError

CELL_SECONDS = 600

# On Windows, pyzmq announces a helper thread, which is nothing for a reader to mend.
warnings.filterwarnings("ignore", "Proactor event loop", RuntimeWarning)


def read_notebook(path: Path) -> NotebookNode:
    """Read the notebook at `path`, or say why it is not one."""
    try:
        return nbformat.read(path, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise BookError(f"{path} is not a Jupyter notebook: {error}") from error


def write_notebook(notebook: NotebookNode, path: Path) -> None:
    """Write `notebook` to `path`, in full or not at all."""
    write_whole(path, (nbformat.writes(notebook) + "\n").encode("utf-8"), sync=True)


def warns(cell: NotebookNode) -> bool:
    """Whether the cell wrote to stderr, which is where warnings go."""
    return any(output.get("name") == "stderr" for output in cell.get("outputs", []))


@contextmanager
def _kernel_manager() -> Iterator[AsyncKernelManager]:
    # With no folders to search, "python3" can only mean this very interpreter.
    specs = KernelSpecManager(kernel_dirs=[])
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=specs)
    with tempfile.TemporaryDirectory() as folder:
        # Avoid TCP where we can: a free port may be taken before the kernel binds it.
        if os.name == "posix":
            manager.transport, manager.ip = "ipc", str(Path(folder, "k"))
        yield manager


def execute(notebook: NotebookNode, path: Path) -> None:
    """Give `notebook`, read from `path`, new outputs as far as its cells run."""
    # Matplotlib's first run lists the fonts and says so. Keep that out of the cells.
    import matplotlib.font_manager  # noqa: F401

    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        cell.get("outputs", []).clear()
    started = []
    client = NotebookClient(
        notebook,
        timeout=CELL_SECONDS,
        record_timing=False,
        extra_arguments=["--HistoryManager.enabled=False", "--log-level=CRITICAL"],
        coalesce_streams=True,
        on_cell_execute=lambda cell, cell_index: started.append(cell_index),
    )
    # Several kernels may run at once, and their thread pools would fight for the cores.
    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    environment = (
        one_thread
        | dict(os.environ)
        | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    )
    try:
        with _kernel_manager() as client.km:
            client.execute(cwd=str(path.parent), env=environment, cleanup_kc=True)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        client.set_widgets_metadata()  # for the explorers above the failing cell
        reason = re.sub(r"\x1b\[[\d;]*m", "", str(error))  # without its colours
        raise CellError(f"{path}, cell {started[-1] + 1}: {reason}") from error
