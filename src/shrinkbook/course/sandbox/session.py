"""The grader's end of one running notebook. Nothing that comes back is trusted."""

import contextlib
import math
import signal
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from typing import Any

from shrinkbook.course.notebooks import Ungradable
from shrinkbook.course.sandbox.inside import wire
from shrinkbook.course.sandbox.processes import Sandbox

MAX_NOTES = 20
MAX_NOTE = 300  # characters
GARBLED = (ValueError, TypeError, LookupError, RecursionError, OverflowError)


class Failure(Exception):
    """A call gave no usable value. The message is for the student."""


class Session:
    """Runs `code` when first needed, and again after a step has killed the process.

    Each function sees the notebook's names as they were when it was defined, or with
    `as_left` as the last cell left them. `rebound` says whether the two can differ.
    """

    def __init__(
        self,
        sandbox: Sandbox,
        code: dict[int, str],
        names: list[str],
        total: float = math.inf,
        as_left: bool = False,
    ) -> None:
        self.notes: dict[str, str] = {}  # what went wrong in the cells, by place
        self.rebound = False
        self._sandbox, self._notebook = sandbox, (code, names, as_left)
        self._total, self._started = total, time.monotonic()
        self._fatal: list[str] = []  # the places that are not run again
        self._process: Any = None

    def call(
        self,
        name: str,
        arguments: list[Any],
        lent: tuple[str, ...] = (),
        lender: "Session | None" = None,
    ) -> Any:
        """Call `name` on packed arguments. Its calls of `lent` go to `lender`."""
        self.load()
        with self._step():
            wire.send(self._process.stdin, name, arguments, lent)
            kind, *rest = self._receive()
            while kind == "borrow" and lender and rest[0] in lent:
                try:
                    reply = "value", wire.pack(lender.call(rest[0], rest[1]))
                except Failure:  # its message could quote the master
                    reply = "error", None
                wire.send(self._process.stdin, *reply)
                kind, *rest = self._receive()
            if kind == "value":
                return wire.unpack(rest[0])
            if kind != "error":
                raise ValueError(kind)
            message = str(rest[0])[:MAX_NOTE]
        raise Failure(message)

    def load(self) -> None:
        """Run the cells, leaving out each statement that has killed a process."""
        while self._process is None:
            self._process = self._sandbox.start()
            place = ""
            try:
                with self._step(starting=True):
                    wire.send(self._process.stdin, *self._notebook, self._fatal)
                    kind, *rest = self._receive()
                while kind != "ready":
                    with self._step():
                        if kind == "at":
                            place = str(rest[0])[:MAX_NOTE]
                        else:
                            self._note(place, str(rest[0]))
                        kind, *rest = self._receive()
                self.rebound = any(rest)
            except Failure as failure:
                if not place or place in self._fatal:
                    raise Ungradable(f"could not be run: {failure}") from failure
                self._fatal.append(place)
                self._note(place, str(failure))

    def close(self) -> None:
        if self._process is not None:
            process, self._process = self._process, None
            process.kill()
            with contextlib.suppress(OSError), process:  # closes the pipes and waits
                pass

    def _note(self, place: str, message: str) -> None:
        if len(self.notes) < MAX_NOTES:
            self.notes[place] = message[:MAX_NOTE]

    def _receive(self) -> Any:
        return wire.receive(self._process.stdout, wire.MAX_MESSAGE)

    @contextlib.contextmanager
    def _step(self, starting: bool = False) -> Iterator[None]:
        """Kill a process that takes too long or talks nonsense, and say which."""
        limits = self._sandbox.limits
        left = self._started + self._total - time.monotonic()
        waiting = max(limits.waiting, 60) if starting else limits.waiting
        process, overdue = self._process, threading.Event()

        def stop() -> None:
            overdue.set()
            process.kill()

        watchdog = threading.Timer(min(waiting, left), stop)
        watchdog.start()
        try:
            yield
        except Ungradable:
            raise
        except (EOFError, OSError, *GARBLED) as error:
            reason = self._cause_of_death(overdue.is_set())
            self.close()
            if self._sandbox.closed:
                raise CancelledError from error
            if time.monotonic() - self._started >= self._total:
                limit = f"{self._total:g} s"
                raise Ungradable(f"too slow: stopped after {limit} in all") from error
            raise Failure(reason) from error
        finally:
            watchdog.cancel()

    def _cause_of_death(self, was_overdue: bool) -> str:
        limits = self._sandbox.limits
        if was_overdue:
            return f"stopped after waiting {limits.waiting:g} s for it"
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        status = self._process.returncode
        if status is None:
            return "it sent back too much, or something other than arrays"
        clock = getattr(signal, "SIGPROF", None)  # Windows has none
        if clock and status in (-clock, 128 + clock):  # bubblewrap reports the second
            return f"stopped after {limits.seconds:g} s of computing; an endless loop?"
        return "Python crashed or was told to exit"
