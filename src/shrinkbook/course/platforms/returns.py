"""Name and wrap feedback so that a platform gives each file to the right student."""

import json

from shrinkbook.course.platforms.downloads import Submission
from shrinkbook.saving import zipped


def return_name(student: Submission) -> str:
    """The path in the zip that the platform takes back, or nothing if it takes none."""
    if student.platform == "Moodle":
        folder = f"{student.label}_assignsubmission_file"
        old = student.files[0].parts[0] != folder  # before Moodle 4.1 it ended in _
        return f"{folder}{'_' if old else ''}/feedback.html"
    if student.platform == "Canvas":
        for kind in (".ipynb", ".zip"):
            for file in student.files:
                if file.suffix == kind:
                    return file.parts[0]
    return ""


def wrapped(name: str, page: bytes, markdown: str) -> bytes:
    """Canvas shows a returned file under the upload's name, so it must be that kind."""
    if name.lower().endswith(".zip"):
        return zipped({"feedback.html": page})
    if name.lower().endswith(".ipynb"):
        cells = [{"cell_type": "markdown", "metadata": {}, "source": markdown}]
        notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        return json.dumps(notebook).encode()
    return page
