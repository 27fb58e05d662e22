"""Find the answers in a student's code, and check that they are to these questions."""

import re

from shrinkbook.course.master import Master, public_master
from shrinkbook.course.notebooks import Notebook, Ungradable

WORD = re.compile(r"\w+|\S")


def code_answers(code: dict[int, str], master: Master) -> dict[str, str]:
    """For each question, the cells that define its functions."""
    answers = {}
    for question in master.questions:
        name = "|".join(sorted(question.functions))
        defines = re.compile(rf"^(def +({name}) *\(|({name}) *=)", re.M).search
        answers[question.name] = "\n\n".join(filter(defines, code.values()))
    return answers


def code_to_mark(notebook: Notebook, master: Master) -> dict[int, str]:
    """Return the code cells by number, if `notebook` was made from `master`."""
    if notebook.assignment not in (None, master.name):
        raise Ungradable(f"wrong assignment: it is {notebook.assignment!r:.60}")
    if notebook.private and not master.private:
        raise Ungradable("wrong assignment: it is from a private set; give --masters")
    if unasked := _unasked(notebook, master):
        raise Ungradable(
            f"wrong assignment: its question {unasked[0]!r} is not worded as in these "
            "masters; grade it with those that it was handed out from"
        )
    code = notebook.code
    if not any(name in text for name in master.functions for text in code.values()):
        raise Ungradable(f"wrong assignment: it has no function of {master.name}")
    return code


def _unasked(notebook: Notebook, master: Master) -> list[str]:
    """Name the master's questions that this copy did not ask, or asked differently."""
    asked = notebook.asked
    is_unstamped = asked is None and notebook.private is False  # from version 1
    if is_unstamped and (public := public_master(master.name)):
        asked = list(public.wordings.values())
    if asked is not None:
        return [name for name, words in master.wordings.items() if words not in asked]
    # With no record of its origin, go by its text, if no question's cell is gone.
    if sum("_Points:_" in cell.text for cell in notebook.cells) < len(master.wordings):
        return []
    return [
        question.name
        for question in master.questions
        for line in "\n".join(question.text).splitlines()
        if not line.startswith("#")
        and not any(_says(cell.text, line) for cell in notebook.cells)
    ]


def _says(text: str, line: str) -> bool:
    """Has `text` the words of `line` in order, whatever was typed between them?"""
    words = iter(WORD.findall(text))
    return all(word in words for word in WORD.findall(line))
