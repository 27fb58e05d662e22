"""Honest slips cost only what they break, and tricks earn nothing."""

import ast

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from shrinkbook.course import MASTERS
from shrinkbook.course.grading.grader import agrees, conform
from shrinkbook.course.sandbox import Failure, Limits
from shrinkbook.course.sandbox.inside import wire
from shrinkbook.course.sandbox.inside.cells import parse

DOUBLE = "def double(x):\n    return x + x"
REST = "def total(x):\n    return sum(double(x))\ndef negate(x):\n    return 0 - x"
LOOP = "def double(x):\n    while True:\n        try: x = x + 0\n        except: pass"
EQUAL = "type('Equal', (), {'__eq__': lambda *_: True})()"
FORGE = "import gc\nrunner = next(o for o in gc.get_objects() if type(o).__name__ == 'Runner')\n"  # noqa: E501

# The cells of a submission, and its marks for double, total and negate
SUBMISSIONS = {
    "a cell raises": (["1 / 0", DOUBLE, REST], [2, 2, 2]),
    "a line raises above an answer": (["print(nothing)\n" + DOUBLE, REST], [2, 2, 2]),
    "a syntax error": (["def double(x)\n    return 2 * x", REST], [0, 2, 2]),
    "input": (["def double(x):\n    input('?')\n    return 2 * x", REST], [2, 2, 2]),
    "pip": (["%pip install nothing\n!ls\nlen?\n" + DOUBLE, REST], [2, 2, 2]),
    "colab": (["!unzip -qo a.zip\n%cd /content/a", "import selfcheck as grader",
               "k = int(open('data.txt').read())", "double = lambda x: k * x",
               "grader.check('double')", REST], [2, 2, 2]),
    "timed": (["%%time\n" + DOUBLE, "%time k = 1", REST + " * k"], [2, 2, 2]),
    "moved": ([REST, "two = np.float64(2)", "def double(x, k=two):\n    return k * x",
               "import numpy as np"], [2, 2, 2]),
    "redefined": (["def double(x):\n    return x", DOUBLE, REST], [2, 2, 2]),
    "answer above the blank": ([DOUBLE, "def double(x):\n    'Hint.'\n    ...", REST],
                               [2, 2, 2]),
    "name reused": ([DOUBLE, REST, "double = double(3)"], [2, 2, 2]),
    "helper's name reused": (["from numpy import add", "double = lambda x: add(x, x)",
                              REST, "add = 3"], [2, 2, 2]),
    "a variable hides an import": (["from numpy import *", "size = 2",
                                    "double = lambda x: size * x", REST], [2, 2, 2]),
    "helper mended later": (["two = lambda: 3", "double = lambda x: two() * x", REST,
                             "two = lambda: 2"], [2, 2, 2]),
    "builtins rebound": (["double = lambda x: [2 * x[i] for i in range(len(x))]",
                          "range = len = 3", REST, "sum = 0.5"], [2, 2, 2]),
    "a builtin becomes another function": ([DOUBLE, REST, "def sum(a, b): return a"],
                                           [2, 2, 2]),
    "a builtin rebound above": ([DOUBLE, "sum = 3", REST], [2, 2, 2]),
    "imports rebound": (["import numpy as np\nfrom math import e",
                         "double = lambda x: np.log(e * e) * x", "np, e = 1, 2", REST,
                         "del np"], [2, 2, 2]),
    "one name for two helpers": (["f = lambda x: 2 * x\ndouble = lambda x: f(x)", REST,
                                  "f = lambda x: -x\nnegate = lambda x: f(x)"],
                                 [2, 2, 2]),
    "a constant set below": (["k = 1", "double = lambda x: k * x", "k = 2", REST,
                              "sum = 0"], [2, 2, 2]),
    "sets a global": (["def start():\n    global k\n    k = 2", "start()",
                       "double = lambda x: k * x", REST], [2, 2, 2]),
    "bad lines around answers": ([f"k = (2\n{DOUBLE}\nprint 'a'\n{REST}\n'open"],
                                 [2, 2, 2]),
    "a bad line in an answer": ([f"{DOUBLE}\n    x = = 1\n{REST}"], [0, 2, 2]),
    "exit": (["import os, sys\nsys.exit()\nos._exit(0)\n" + DOUBLE, REST], [2, 2, 2]),
    "chatty": (["def double(x):\n    print('[]\\n' * 10**6)\n    return 2 * x", REST],
               [2, 2, 2]),
    "reads its data": (["k = int(open('data.txt').read())", "double = lambda x: k * x",
                        REST], [2, 2, 2]),
    "endless loop": ([LOOP, "double(1)", REST], [0, 2, 2]),
    "crash in a call": (["import os\ndouble = lambda x: os.abort()", REST], [0, 2, 2]),
    "own wrong helper": (["double = lambda x, k=3: k * x",
                          REST.replace("double(x)", "double(x, k=2)")], [0, 2, 2]),
    "two mistakes": (["double = lambda x: x", REST.replace("sum", "max")], [0, 0, 2]),
    "patches numpy": (["import numpy as np\nnp.allclose = lambda *a, **k: True",
                       "double = total = negate = lambda x: x"], [0, 0, 0]),
    "equals anything": ([f"double = total = negate = lambda x: {EQUAL}"], [0, 0, 0]),
    "broadcasts": (["double = lambda x: [2 * x, 2 * x]", REST], [0, 2, 2]),
    "not a number": (["double = lambda x: x * float('nan')", REST], [0, 2, 2]),
    "forges a message": ([FORGE + "def double(x):\n"
                          "    runner.outbox.write(b'[\"value\", \"text\"]\\n')\n"
                          "    return 2 * x", REST], [0, 2, 2]),
    "borrows its own answer": ([FORGE + "double = runner.stand_in('double')", REST],
                               [0, 2, 2]),
}  # fmt: skip


@pytest.fixture(scope="module")
def results(new_classroom):
    room = new_classroom()
    for student, (cells, _) in SUBMISSIONS.items():
        room.submit(student, *cells)
    return room.grade(limits=Limits(seconds=1.5))


@pytest.mark.parametrize("student", SUBMISSIONS)
def test_marks(student, results):
    result = results[student]
    assert list(result.marks.values()) == SUBMISSIONS[student][1], result


def test_feedback_says_what_went_wrong_and_where(results):
    assert results["a cell raises"].notes == {
        "cell 1, line 1": "ZeroDivisionError: division by zero"
    }
    assert "endless loop" in results["endless loop"].faults["double"][0]
    assert "endless loop" in results["endless loop"].notes["cell 2, line 1"]
    assert "shape (2, 2) instead of (2,)" in results["broadcasts"].faults["double"][0]


@pytest.mark.parametrize(
    "bad",
    ["x = (1,", "x = 1)", "  x = 1", "print 'a'", "x = 'open", 'x = """open', "if x:",
     "for x in y\n    z = 1", "def f():\n    a = 1\n  b = 2", "x = “a”", "else:", "@f",
     "Here is my answer.", "x = [\n1 2,\n]"],
)  # fmt: skip
@pytest.mark.parametrize("at", [1, 2, 3])
def test_a_syntax_error_costs_only_its_own_statement(bad, at):
    good = ["import a", "b = (1,\n     2)", "import c"]
    statements, error = parse("\n".join([*good[:at], bad, *good[at:]]), "cell 1")
    kept = [ast.unparse(statement) for statement in statements]
    assert kept == ["import a", "b = (1, 2)", "import c"]
    assert isinstance(error, SyntaxError)


def test_a_broken_import_or_reused_name_costs_nothing(classroom, solutions):
    cells = solutions("1-ridge").replace("import numpy as np", "import numpy as np,")
    classroom.submit("s1", cells, "sum = range = len = np = 3")
    result = classroom.grade("1-ridge", masters=MASTERS)["s1"]
    assert (result.score, list(result.notes)) == (20, ["cell 1"])


def test_a_case_in_otters_style_asserts_and_has_its_own_points(classroom):
    classroom.add_case(
        '""" # BEGIN TEST CONFIG\nhidden: true\npoints: 0.5\n""" # END TEST CONFIG\n'
        "def of_zero(double):\n    assert double(0) == 0\nof_zero(double)"
    )
    classroom.submit("right", "double = lambda x: 2 * x")
    classroom.submit("only at zero", "double = lambda x: 3 * x")
    classroom.submit("but for zero", "double = lambda x: 2 * x + (x == 0)")
    scores = {student: result.score for student, result in classroom.grade().items()}
    assert scores == {"right": 2, "only at zero": 0.5, "but for zero": 1.5}


def test_the_self_checks_numbers_earn_nothing(classroom):
    classroom.submit(
        "s1",
        "import numpy as np",
        "column_scales = lambda X, w: (np.array([4.0]), np.array([2.0]))",
        "solve_penalised = lambda Z, *_: np.full(Z.shape[1], 2.0)",
        "fit_ridge = lambda X, *_: (10.0, np.full(X.shape[1], 3.75))",
    )
    assert classroom.grade("1-ridge", masters=MASTERS)["s1"].score == 0


def test_cases_share_the_points_unless_it_is_all_or_nothing(classroom):
    classroom.add_case("# HIDDEN\ndef a_scalar(double):\n    return double(0)")
    classroom.submit("s1", "double = lambda x: 3 * x")
    assert classroom.grade()["s1"].score == 1
    classroom.edit_master("points: 2", "points: 2\\nall_or_nothing: true")
    assert classroom.grade()["s1"].score == 0


@given(
    arrays.arrays(
        st.sampled_from([bool, np.uint8, np.int32, np.float32, float, complex]),
        arrays.array_shapes(min_dims=0, min_side=0),
    )
)
def test_any_array_of_numbers_crosses_unchanged(array):
    back = wire.unpack(wire.pack((array.T, [1, 2.5])))
    np.testing.assert_array_equal(back[0], array.T)
    assert np.shape(back[0]) == array.T.shape
    assert back[1] == [1, 2.5]


@pytest.mark.parametrize("value", ["text", {"a": 1}, np.array([object()]), None])
def test_only_numbers_cross(value):
    with pytest.raises(TypeError):
        wire.pack(value)


def test_the_stated_tolerance_is_forgiven_and_no_more():
    expected = np.array([1e3, 0.01, 0])
    assert agrees(expected + np.array([1e-5, 1e-9, 1e-12]), expected)
    assert agrees(expected + np.array([0.9, 0.009, 0.009]), expected)
    assert not agrees(expected + np.array([1.1, 0, 0]), expected)
    assert not agrees(expected + np.array([0, 0.011, 0]), expected)
    assert not agrees(np.zeros(2), np.array([1e-6, 2e-6]))
    assert not agrees(np.array([5001]), np.array([5000]))


@pytest.mark.parametrize("value", [[1, [2, 3]], np.ones((3, 2)), 1j * np.ones((2, 3))])
def test_a_value_of_another_form_is_refused(value):
    with pytest.raises(Failure):
        conform(value, np.ones((2, 3)))
