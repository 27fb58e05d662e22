"""What the class found hard, and which submissions are more alike than chance allows.

Two answers are the same if they differ only in names, comments and layout. The chance
of that is taken as the larger of two guesses: one that falls with the answer's size,
and the share of strangers who gave that answer, where strangers are those whose other
answers are unlike. Chances multiply across questions. A pair is reported if a class of
this size would hold such a pair less than once in a hundred times.
"""

import ast
import re
import warnings
from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from shrinkbook.course.grading.submission import code_answers
from shrinkbook.course.master import Master, public_master
from shrinkbook.course.results.pages import page
from shrinkbook.course.results.roster import Roster

SHORT = 20  # nodes of the syntax tree, about one line, which anyone might write
TENFOLD = 15  # further nodes make a match ten times rarer
STRANGERS = 2  # their other answers are at most 10² times more alike than chance
FALSE_ALARMS = 0.01
MAX_CODE = 50_000  # characters
Form = tuple[str, ...]  # an answer without its names and layout


@dataclass(frozen=True)
class Group:
    members: list[str]
    same: dict[str, int]  # by question, how many members share one answer


def report(master: Master, roster: Roster) -> str:
    graded = [student for student in roster.students if student.status == "ok"]
    failures = Counter(
        (part.title, case)
        for student in graded
        for part in roster.code
        for case, fault in zip(part.cases, student.faults[part.name], strict=True)
        if fault
    )
    works = {student.label: student.answers for student in roster.students}
    if public := public_master(master.name):
        works["(the public solutions)"] = _model(public)
    if master.private:
        works["(your solutions)"] = _model(master)
    labels = {student.label for student in roster.students}
    groups = [g for g in alike(master, works) if labels.intersection(g.members)]
    values = {"failures": failures.most_common(10), "graded": len(graded)}
    return page("report.html", roster=roster, groups=groups, **values)


def alike(master: Master, works: dict[str, dict[str, str]]) -> list[Group]:
    """Group the authors of `works`, each a set of answers by question."""
    questions = master.questions + master.written
    forms = {}
    for question in questions:
        texts = [answers.get(question.name, "") for answers in works.values()]
        forms[question.title] = [
            _prose(text) if question.written else _code(text, question.functions)
            for text in texts
        ]
    pairs = max(len(works) * (len(works) - 1) / 2, 1)
    linked = _rarity(list(forms.values())) > np.log10(pairs / FALSE_ALARMS)
    group_of, authors, groups = connected_components(linked)[1], list(works), []
    for group in np.flatnonzero(np.bincount(group_of) > 1):
        members = np.flatnonzero(group_of == group)
        same = {}
        for title, answers in forms.items():
            counts = Counter(answers[at] for at in members if answers[at])
            if (most := max(counts.values(), default=0)) > 1:
                same[title] = most
        groups.append(Group(sorted(authors[at] for at in members), same))
    return groups


def _rarity(questions: list[list[Form]]) -> np.ndarray:
    """For each pair of authors, -log10 of the chance of the answers that they share."""
    by_size = []
    for forms in questions:
        numbers: dict[Form, int] = {}
        kinds = np.array([numbers.setdefault(form, len(numbers)) for form in forms])
        sizes = np.array([max(len(form) - SHORT, 0) / TENFOLD for form in forms])
        by_size.append((kinds[:, None] == kinds) * sizes)
        np.fill_diagonal(by_size[-1], 0)
    total = np.sum(by_size, axis=0)
    rarity = np.zeros_like(total)
    for this in by_size:
        strangers = total - this < STRANGERS
        agree = strangers & (this > 0)
        # Leave out the pair itself, and one more, who may have copied too.
        others = agree.sum(axis=1, keepdims=True) - agree - 1
        share = np.maximum(others / strangers.sum(axis=1, keepdims=True), 1e-300)
        rarity += np.minimum(this, -np.log10(share))
    return np.minimum(rarity, rarity.T)


def _model(master: Master) -> dict[str, str]:
    rubrics = {each.name: "\n".join(each.rubric) for each in master.written}
    return code_answers(master.code, master) | rubrics


def _prose(text: str) -> Form:
    """A word counts as a node."""
    return tuple(re.findall(r"\w+", text.casefold()))


def _code(source: str, functions: set[str]) -> Form:
    """List the nodes of the functions' bodies, with their own names numbered."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(re.sub(r"(?m)^[%!].*", "", source[:MAX_CODE]))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ()
    defined = {
        node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)
    }
    form = []
    for function in (defined[name] for name in sorted(functions & defined.keys())):
        own = [argument.arg for argument in function.args.args]
        nodes = [
            node
            for line in function.body  # but not a docstring or a `...`
            if not (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
            for node in ast.walk(line)
        ]
        own += [
            n.id
            for n in nodes
            if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
        ]
        numbers = {name: str(at) for at, name in enumerate(dict.fromkeys(own))}
        for node in nodes:
            if isinstance(node, ast.Name):
                form.append(numbers.get(node.id, node.id))
            elif isinstance(node, ast.Constant):
                form.append(f"constant {hash(node.value)}")
            elif not isinstance(node, ast.expr_context):
                form.append(getattr(node, "attr", type(node).__name__))
    return tuple(form)
