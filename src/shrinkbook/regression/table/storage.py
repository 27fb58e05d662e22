"""The file of a saved model: readable JSON, with a version and a checksum.

Every later release must read version 1. tests/regression/table keeps such a file.
"""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from shrinkbook.regression.table.recipe import Rule, Step
from shrinkbook.saving import write_whole

FORMAT, VERSION = "shrinkbook table model", 1

Content = dict[str, Any]


def describe(rule: Rule) -> Content:
    """A rule, with each column's coefficients beside its name."""
    columns = []
    for step, coef in zip(rule.recipe, rule.coefs, strict=True):
        entry: Content = {"name": step.name, "kind": step.kind, "note": step.note}
        if step.kind == "text":
            entry["coef_by_value"] = dict(zip(step.values, coef.tolist(), strict=True))
        if step.is_measured:
            entry |= {"coef": float(coef[0]), "fill": step.fill}
        if step.marks_gaps:
            entry["coef_if_empty"] = float(coef[1])
        if step.date_format is not None:
            entry["date_format"] = step.date_format
        columns.append(entry)
    return {"intercept": rule.intercept, "columns": columns}


def rebuild(described: Content) -> Rule:
    """The rule that `describe` was given."""
    recipe, coefs = [], []
    for entry in described["columns"]:
        by_value = entry.get("coef_by_value", {})
        measured = [entry[key] for key in ("coef", "coef_if_empty") if key in entry]
        coefs.append(np.array([*by_value.values(), *measured], float))
        recipe.append(
            Step(
                entry["name"],
                entry["kind"],
                entry["note"],
                values=tuple(by_value),
                fill=entry.get("fill", 0.0),
                marks_gaps="coef_if_empty" in entry,
                date_format=entry.get("date_format"),
            )
        )
    return Rule(recipe, coefs, float(described["intercept"]))


def write(content: Content, path: str | os.PathLike[str], overwrite: bool) -> None:
    """Write the whole file or none of it: a failure leaves an older model as it was."""
    path = Path(path).expanduser()
    if path.exists() and not overwrite:
        raise FileExistsError(
            f"{path} exists. Choose another name, or pass overwrite=True."
        )
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent}. Make it first.")
    head = {"format": FORMAT, "version": VERSION, "checksum": _checksum(content)}
    text = json.dumps(head | content, indent=2, ensure_ascii=False, allow_nan=False)
    write_whole(path, f"{text}\n".encode(), sync=True)


def read(path: str | os.PathLike[str]) -> Content:
    """What `write` was given."""
    path = Path(path).expanduser()
    try:
        content = json.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{path.name} is not a saved model, or is damaged ({error}). "
            "Use another copy, or fit and save the model again."
        ) from None
    if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
        raise ValueError(f"{path.name} is not a model that TableModel.save wrote.")
    version, checksum = content.pop("version", None), content.pop("checksum", None)
    if isinstance(version, int) and version > VERSION:
        raise ValueError(
            f"{path.name} has format version {version}, and this shrinkbook reads up "
            f"to version {VERSION}. Upgrade shrinkbook."
        )
    if version != VERSION or checksum != _checksum(content):
        raise ValueError(
            f"{path.name} is damaged, or was edited after it was saved. "
            "Use another copy, or fit and save the model again."
        )
    return content


def _checksum(content: Content) -> str:
    """A digest that ignores the layout, the order of keys, and 1.0 written as 1."""
    as_floats = json.loads(json.dumps(content), parse_int=float)
    return hashlib.sha256(json.dumps(as_floats, sort_keys=True).encode()).hexdigest()
