"""What the hands-on explorers share on the Python side."""

import json
from typing import Any

import anywidget
import numpy as np
import traitlets

from shrinkbook import checks
from shrinkbook.checks import Array
from shrinkbook.explorers import stills
from shrinkbook.explorers.widgets import WithStill, source
from shrinkbook.figures import colors


def script(*names: str) -> str:
    """Return the shared layer followed by these scripts, as one module."""
    palette = {name: value for name, value in vars(colors).items() if name.isupper()}
    files = ["drawing.js", "stage.js", "algebra.js", *names]
    code = source(*(f"hands_on/{file}" for file in files))
    return f"const COLORS = {json.dumps(palette)};\n{code}"


def finite_array(values: Any, name: str, *shape: int | None) -> Array:
    """Return `values` as finite floats of this shape, in which None is any length."""
    array = checks.as_floats(values, name)
    fits = array.ndim == len(shape) and all(
        size > 0 and wanted in (None, size)
        for wanted, size in zip(shape, array.shape, strict=True)
    )
    if not fits:
        wanted = str(shape).replace("None", "any")
        raise ValueError(f"{name} must have shape {wanted}, not {array.shape}.")
    checks.require_finite(array, name)
    return np.asarray(array)


class Numbers(traitlets.TraitType):
    """An array that Python and the browser share. It keeps the shape it first had."""

    metadata = {"sync": True, "to_json": lambda array, widget: array.tolist()}  # noqa: RUF012

    def validate(self, widget: Any, value: Any) -> Array:
        """Return a read-only copy, since the browser would miss a change in place."""
        name = str(self.name)
        if widget.trait_has_value(name):
            value = finite_array(value, name, *getattr(widget, name).shape)
        array = value.copy()
        array.flags.writeable = False
        return array


class HandsOn(WithStill, anywidget.AnyWidget):
    """An explorer whose still and line of text follow its state."""

    _css = source("explorer.css", "hands_on/hands_on.css")
    alt = traitlets.Unicode().tag(sync=True)
    bulk = traitlets.Bytes().tag(sync=True)  # see bulk.py

    def _draw(self) -> None:
        """Draw the present state with Matplotlib."""
        raise NotImplementedError

    def _describe(self) -> str:
        """Sum up the present state in digits that hold on any machine."""
        raise NotImplementedError

    def _picture(self) -> tuple[stills.Still, str]:
        with stills.new_figures() as figures:
            self._draw()
        return stills.png([stills.render(figure) for figure in figures]), self.alt

    def __repr__(self) -> str:
        return f"Explorer(hands on: {self._describe()})"
