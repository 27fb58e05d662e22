"""The sandbox's guards, tried on files and a server made here, with small loads.

Each probe is an expression that a submission evaluates. A control run without the
sandbox shows that the probes can succeed.
"""

import signal
import socket
import subprocess

import pytest

from shrinkbook.course.sandbox import Limits, bubblewrap, processes

MB = 2**20
PRELUDE = "import ctypes, os, socket, subprocess, sys, threading, numpy as np"
MEMORY_FILE = (  # conda's Python has no os.memfd_create
    "if ctypes.CDLL(None, use_errno=True).memfd_create(b'small', 0) < 0: "
    "raise OSError(ctypes.get_errno(), 'refused')"
)


@pytest.fixture(scope="module")
def probed(new_classroom):
    """Give the error of each probe, or None, with and without the sandbox."""
    room = new_classroom()
    home = room.masters.parent / "home"
    home.mkdir()
    (home / "diary.txt").write_text("private")
    other = room.submit("other", *room.right)

    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("HOME", str(home))
        probes = {
            "master": f"open({str(room.master)!r}).read()",
            "submission": f"open({str(other)!r}).read()",
            "home": f"open({str(home / 'diary.txt')!r}).read()",
            "write": f"open({str(home / 'new.txt')!r}, 'w').close()",
            "network": f"socket.create_connection({server.getsockname()!r}, 2).close()",
            "process": "subprocess.run([sys.executable, '-S', '-c', ''], check=True)",
            "fork": "os.waitpid(os.fork() or os._exit(0), 0)",
            "thread": "threading.Thread(target=int).start()",
            "memory file": MEMORY_FILE,
            "disk": f"[open(f'{{i}}.bin', 'wb').write(bytes({MB})) for i in range(6)]",
            "shrinkbook's files": f"open({bubblewrap.__file__!r}).read()",
        }
        room.submit("probe", PRELUDE, *probes.values(), *room.right)

        def run(trusted):
            result = room.grade(trusted=trusted, limits=Limits(disk=4 * MB))["probe"]
            assert result.score == 6
            places = (f"cell {number}, line 1" for number in range(2, len(probes) + 2))
            return dict(zip(probes, map(result.notes.get, places), strict=True))

        inside = run(trusted=False)
        assert not (home / "new.txt").exists()
        server.setblocking(False)
        with pytest.raises(BlockingIOError):  # nobody has called
            server.accept()
        return inside, run(trusted=True)


@pytest.mark.parametrize(
    "probe, error",
    [
        ("master", "FileNotFoundError"),
        ("submission", "FileNotFoundError"),
        ("home", "FileNotFoundError"),
        ("write", "FileNotFoundError"),
        ("shrinkbook's files", "FileNotFoundError"),
        ("network", "PermissionError"),
        ("process", "PermissionError"),
        ("fork", "PermissionError"),
        ("thread", "can't start new thread"),
        ("memory file", "PermissionError"),
        ("disk", "No space left"),
    ],
)
def test_the_sandbox_refuses_what_a_trusted_run_allows(probe, error, probed):
    inside, trusted = probed
    assert error in inside[probe]
    assert trusted[probe] is None


def test_limits_and_packages(classroom, monkeypatch):
    monkeypatch.setenv("INSTRUCTORS_SETTING", "private")
    probes = {
        f"np.empty({3 * 2**30}, np.uint8)": "MemoryError",  # never touched
        "__import__('resource').setrlimit(9, (-1, -1))": "not allowed to raise",
        "[open('data.txt') for _ in range(100)]": "Too many open files",
        "os.environ['INSTRUCTORS_SETTING']": "KeyError",
        "open('/new.txt', 'w')": "Read-only",
        "open(sys.path[0] + '/new.txt', 'w')": "Read-only",  # shared by the class
        "del sys.modules['sklearn']; import sklearn": "No module named 'sklearn'",
        "del sys.modules['shrinkbook']; import shrinkbook": "No module named",
        "import statsmodels": "No module named 'statsmodels'",
    }
    offered = "import scipy.linalg, pandas, matplotlib.pyplot, IPython.display, otter"
    large = "def negate(x):\n    return np.zeros(2**21)"
    classroom.submit("s1", *[PRELUDE, *probes, offered, *classroom.right[:2], large])
    result = classroom.grade()["s1"]
    for note, error in zip(result.notes.values(), probes.values(), strict=True):
        assert error in note
    assert "too large" in result.faults["negate"][0]
    assert result.score == 4


def test_a_flood_of_output_is_cut_off(classroom):
    flood = f"import os\ndef double(x):\n    os.write(4, bytes({20 * MB}))"
    classroom.submit("s1", *classroom.right, flood)
    result = classroom.grade()["s1"]
    assert "too much" in result.faults["double"][0]
    assert result.score == 4


def test_sleeping_is_stopped_by_the_clock(classroom, monkeypatch):
    monkeypatch.setattr(Limits, "waiting", 2)
    classroom.submit("s1", "import time\ntime.sleep(60)", *classroom.right)
    result = classroom.grade()["s1"]
    assert result.notes == {"cell 1, line 2": "stopped after waiting 2 s for it"}
    assert result.score == 6


def test_the_cause_of_a_stop_is_right_with_the_signals_of_windows(
    classroom, monkeypatch
):
    monkeypatch.delattr(signal, "SIGPROF")
    monkeypatch.setattr(subprocess.Popen, "kill", subprocess.Popen.terminate)
    monkeypatch.setattr(Limits, "waiting", 2)
    stops = "import os, time\ntime.sleep(60)\nos._exit(0)"
    classroom.submit("s1", stops, *classroom.right)
    assert classroom.grade(trusted=True)["s1"].notes == {
        "cell 1, line 2": "stopped after waiting 2 s for it",
        "cell 1, line 3": "Python crashed or was told to exit",
    }


def test_running_out_of_total_time_gives_no_score(classroom, monkeypatch):
    monkeypatch.setattr(Limits, "total", 1)
    classroom.submit("s1", "import time\ntime.sleep(60)", *classroom.right)
    result = classroom.grade()["s1"]
    assert (result.score, result.status) == (None, "too slow: stopped after 1 s in all")


def test_without_bubblewrap_grading_stops_unless_trusted(classroom, monkeypatch):
    classroom.submit("s1", *classroom.right)
    monkeypatch.setenv("PATH", str(classroom.inbox))
    with pytest.raises(OSError, match=r"apt install bubblewrap.*--trusted"):
        classroom.grade()
    assert not classroom.out.exists()
    assert classroom.grade(trusted=True)["s1"].score == 6


def test_a_bubblewrap_that_cannot_start_is_reported(tmp_path, monkeypatch):
    broken = tmp_path / "bwrap"
    broken.write_text("#!/bin/sh\necho 'bwrap: no user namespaces' >&2\nexit 1")
    broken.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(OSError, match="no user namespaces"):
        processes._shared_files.__wrapped__(False)
