"""Mark one submission's code against the master.

A hidden case runs here, in the grader. The functions that it calls are stand-ins, which
pass the inputs to a sandbox and bring arrays back, so a submission never sees a case,
an expected value or the comparison.
"""

import queue
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from shrinkbook.course.master import Case, Master, Question
from shrinkbook.course.notebooks import Ungradable
from shrinkbook.course.sandbox import Failure, Sandbox, Session
from shrinkbook.course.sandbox.inside import wire

RELATIVE = 1e-3  # allowed in each entry: 100 times what the self-checks allow
FLOOR = 1e-5  # of the largest entry, for entries near zero
ABSOLUTE = 1e-8  # always allowed, for rounding
WRONG = "its values differ from the model solution's; the self-check may say why"
Call = Callable[[str, list[Any]], Any]  # a function's name and its packed arguments


@dataclass(frozen=True)
class Result:
    """One student's marks. Without any, `status` says why."""

    status: str = "ok"
    marks: dict[str, float] = field(default_factory=dict)  # by question
    faults: dict[str, list[str]] = field(default_factory=dict)  # by case; "" is a pass
    notes: dict[str, str] = field(default_factory=dict)  # errors in cells, by place
    written: dict[str, str] = field(default_factory=dict)  # by question
    own_cells: dict[int, str] = field(default_factory=dict)  # all the student's work

    @property
    def score(self) -> float | None:
        return sum(self.marks.values()) if self.status == "ok" else None


class Grader:
    """Runs the master once for its answers, then marks submissions, on any thread."""

    def __init__(self, master: Master, sandbox: Sandbox) -> None:
        self._master, self._sandbox = master, sandbox
        self._idle: queue.SimpleQueue[Session] = queue.SimpleQueue()
        self._returns: dict[Case, list[Any]] = {}  # from each call of the master
        self._expected: dict[Case, Any] = {}
        with self._reference() as reference:
            for question in master.questions:
                for case in question.cases:
                    self._learn(case, reference)

    def mark(self, code: dict[int, str]) -> Result:
        """Mark a notebook's code cells. The assignment's own imports run first."""
        master, text = self._master, "".join(code.values())
        imports = [line for name, line in master.imports.items() if name in text]
        notebook = self._sandbox, {0: "\n".join(imports)} | code, master.functions
        session = Session(*notebook, self._sandbox.limits.total)
        as_left = Session(*notebook, self._sandbox.limits.total, as_left=True)
        result = Result(notes=session.notes)
        wrong: set[str] = set()
        with closing(session), closing(as_left), self._reference() as reference:
            session.load()
            sessions = [session, as_left] if session.rebound else [session]
            for question in master.questions:
                # A mistake costs once: the master stands in for earlier, wrong answers.
                # But an answer may also rely on a quirk of the student's own.
                calls: list[Any] = [each.call for each in sessions]
                if lent := tuple(sorted(wrong - question.functions)):
                    reference.load()  # now, and not on the student's time
                    calls[:0] = [partial(c, lent=lent, lender=reference) for c in calls]
                faults = [self._best_of(case, calls) for case in question.cases]
                result.faults[question.name] = faults
                result.marks[question.name] = _points(question, faults)
                if any(faults):
                    wrong |= question.functions
        return result

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()

    def _best_of(self, case: Case, calls: list[Call]) -> str:
        """The fault of the first way to call the answers, unless another way passes."""
        fault = self._fault(case, calls[0])
        return fault if fault and all(self._fault(case, c) for c in calls[1:]) else ""

    def _fault(self, case: Case, call: Call) -> str:
        """Say why the answers behind `call` fail `case`; nothing if they pass."""
        models = iter(self._returns[case])
        try:
            outcome = _run(case, lambda *request: conform(call(*request), next(models)))
        except Failure as failure:
            return str(failure) or "it failed"
        except (Ungradable, CancelledError):
            raise
        except Exception:  # the case got through the master's values, but not these
            return WRONG
        return "" if agrees(outcome, self._expected[case]) else WRONG

    def _learn(self, case: Case, reference: Session) -> None:
        returns = self._returns[case] = []

        def record(name: str, arguments: list[Any]) -> Any:
            returns.append(reference.call(name, arguments))
            return conform(returns[-1], returns[-1])

        try:
            self._expected[case] = _run(case, record)
            if not returns or (self._expected[case] is None and not case.asserts):
                raise Failure("it must call an answer and return what to compare")
            if self._fault(case, reference.call):
                raise Failure("two runs differ; seed its random numbers")
        except OSError:  # the machine's fault, not the master's
            raise
        except Exception as error:
            notes = "".join(f"\n  {at}: {text}" for at, text in reference.notes.items())
            where = f"{self._master.path}, hidden case {case.check.__name__}"
            raise ValueError(f"{where}: {str(error) or repr(error)}{notes}") from error

    @contextmanager
    def _reference(self) -> Iterator[Session]:
        """Borrow a running master. It has a sandbox too: students choose its inputs."""
        try:
            session = self._idle.get_nowait()
        except queue.Empty:
            session = Session(self._sandbox, self._master.code, self._master.functions)
        try:
            yield session
        finally:
            self._idle.put(session)


def _run(case: Case, call: Call) -> Any:
    def stand_in(name: str, /, *args: Any, **keywords: Any) -> Any:
        return call(name, wire.pack_arguments(args, keywords))

    return case.run({name: partial(stand_in, name) for name in case.functions})


def _points(question: Question, faults: list[str]) -> float:
    if question.all_or_nothing and any(faults):
        return 0
    earned = [0 if f else s for f, s in zip(faults, question.shares, strict=True)]
    return question.points * (sum(earned) / sum(question.shares))


def conform(value: Any, model: Any) -> Any:
    """Give `value` the form of the master's `model`, or say how the two differ.

    A list passes for an array, and a column for a vector. Hidden cases then compute
    only with arrays of the master's sizes, whatever a submission sends.
    """
    if isinstance(model, tuple):
        stacked = isinstance(value, np.ndarray) and value.shape[:1] == (len(model),)
        parts = value.tolist() if stacked else value
        if not isinstance(parts, tuple | list) or len(parts) != len(model):
            raise Failure(f"it should return {len(model)} values, as a tuple")
        return tuple(map(conform, parts, model))
    model = np.asarray(model)
    try:
        array = np.asarray(value).astype(complex)
    except (ValueError, OverflowError) as error:
        raise Failure(f"it should return one array of shape {model.shape}") from error
    if array.squeeze().shape != model.squeeze().shape:
        raise Failure(f"it returned shape {array.shape} instead of {model.shape}")
    array = array.reshape(model.shape)
    if model.dtype.kind == "c":
        return array
    if not agrees(array, array.real):
        raise Failure("it returned complex numbers")
    with np.errstate(invalid="ignore"):
        same_type = array.real.astype(model.dtype)  # so that 2.0 can index an array
    return same_type if np.array_equal(same_type, array.real) else array.real


def agrees(value: Any, expected: Any) -> bool:
    """Compare arrays, or tuples or lists of them, up to the tolerance."""
    if expected is None:  # a case that only asserts
        return value is None
    if isinstance(expected, tuple | list):
        return len(value) == len(expected) and all(map(agrees, value, expected))
    whole = np.asarray(expected).dtype.kind in "biu"  # counts and indices are exact
    value, expected = np.asarray(value, complex), np.asarray(expected, complex)
    if value.shape != expected.shape:
        return False
    size = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    relative, floor = (ABSOLUTE, 0) if whole else (RELATIVE, FLOOR * size)
    return np.allclose(value, expected, relative, max(floor, ABSOLUTE), equal_nan=True)
