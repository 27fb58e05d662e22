"""A student can step through a small fit, and meets the book's formulas on the way."""

import sys
from pathlib import Path

import numpy as np

import shrinkbook as sb


def test_a_small_fit_takes_a_short_way_through_the_svd_and_the_filter():
    X, ridge, entered = np.random.default_rng(0).normal(size=(50, 3)), sb.ridge, set()

    def note(frame, event, _):
        if event == "call" and not frame.f_code.co_name.startswith("<"):
            entered.add(frame.f_code)

    sys.setprofile(note)
    try:
        ridge(X, X[:, 0], 1)
    finally:
        sys.setprofile(None)
    package = Path(sb.__file__).parent
    ours = [code for code in entered if package in Path(code.co_filename).parents]
    assert {"svd", "ridge_filter", "filtered_sum"} <= {code.co_name for code in entered}
    assert len({code.co_filename for code in ours}) <= 7
    assert len(ours) <= 30
