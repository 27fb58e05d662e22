import os
import subprocess
import sys
import zipfile

import pytest

from shrinkbook.site.sources import PACKAGE

WRITE = """import pathlib, shrinkbook
from shrinkbook.site.wheel import write_wheel
assert "linked" in shrinkbook.__file__
write_wheel(pathlib.Path())"""


@pytest.mark.skipif(os.name == "nt", reason="a link needs special rights on Windows")
def test_no_solutions_go_out_when_the_package_is_reached_through_a_link(tmp_path):
    (tmp_path / "linked").symlink_to(PACKAGE.parent)
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "linked")}
    command = [sys.executable, "-c", WRITE]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert "shrinkbook/course/master.py" in wheel.namelist()
        assert [name for name in wheel.namelist() if name.endswith(".ipynb")] == []
