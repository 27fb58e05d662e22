"""Each assignment, marked for a master, a blank, another method and usual mistakes."""

# ruff: noqa: E501 (the table of mistakes reads best with one to a line)

import contextlib
import io
import re
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pytest

from shrinkbook.course import MASTERS, names
from shrinkbook.course.grading.grader import agrees
from shrinkbook.course.handout.selfcheck import failures
from shrinkbook.course.master import read_master

# The mistake, its question, the master's code, its replacement, and the self-check's hint
MISTAKES = {
    "1-ridge": [
        ("variance", "scales", "np.sqrt(w @ (X - means) ** 2 / w.sum())", "w @ (X - means) ** 2 / w.sum()", "That is the variance"),
        ("unweighted", "solve", "weighted = Z.T * w", "weighted = Z.T", "ignored"),
        ("penalised intercept", "fit", "np.r_[0, np.full(", "np.r_[lam, np.full(", "intercept is being penalised"),
        ("standardised units", "fit", "theta[1:] / scales", "theta[1:]", "Convert the coefficient back"),
        ("guess dropped", "towards", "guess + correction", "correction", "add it back"),
        ("no intercept", "shares", "return w / w.sum() + w", "return w", "Is the intercept in"),
    ],
    "2-cross-validation": [
        ("own errors", "parts", "H @ C @ H.T", "H @ np.diag(np.diag(C)) @ H.T", "shared error"),
        ("small first", "folds", "np.argsort(-sizes,", "np.argsort(sizes,", "fewest rows|largest group"),
        ("signed", "screen", "-np.abs(unit.T @ (y - y.mean()))", "-(unit.T @ (y - y.mean()))", "not its sign"),
        ("leak across folds", "held_out", "fold\n        picked = X[:, screen(X[~held], y[~held], m)]", "fold\n        picked = X[:, screen(X, y, m)]", "leak"),
        ("leak in choosing", "nested", "y[~held] - held_out_predictions(*rest, m, lam)", "y - held_out_predictions(X, y, folds, m, lam)", "leak"),
    ],
    "3-svd": [
        ("one step short", "power", "range(steps)", "range(steps - 1)", "One step takes"),
        ("unsquared energy", "layers", "np.sqrt(np.cumsum(s[::-1] ** 2))", "np.cumsum(s[::-1])", "Add the squares"),
        ("uncentred", "patterns", "svd(A - mean,", "svd(A,", "Subtract the mean"),
        ("orthonormal", "regret", "np.linalg.lstsq(basis.T, A.T)[0]", "basis @ A.T", "not orthonormal"),
        ("overwritten", "complete", "np.where(seen, readings, mean + scores @ patterns)", "mean + scores @ patterns", "Keep the readings"),
    ],
    "4-deblurring": [
        ("dark frame", "blur", 'mode="symmetric"', 'mode="constant"', "lost at the ends"),
        ("transposed", "spectrum", "np.outer(c, r), U.T @ B @ P", "np.outer(c, r), U @ B @ P.T", "left singular"),
        ("V for Vt", "restore", "return Vt.T @", "return Vt @", "transposes"),
        ("power of f", "iterate", "1 - (lam / (S**2 + lam)) ** rounds", "(S**2 / (S**2 + lam)) ** rounds", "factors rise"),
        ("norm", "discrepancy", "np.mean(residual**2)", "np.sum(residual**2)", "not the norm"),
    ],
    "5-images-and-search": [
        ("strips", "tiles", "blocks.swapaxes(1, 2).reshape", "blocks.reshape", "strips"),
        ("not rounded", "compress", "[:h, :w].round()", "[:h, :w]", "Round before"),
        ("mixed logs", "weights", "np.log(len(counts))", "np.log2(len(counts))", "one base"),
        ("no cosine", "blend", "unit(Q @ V) @ unit(X @ V).T", "unit(Q) @ V @ (unit(X) @ V).T", "after multiplying"),
        ("all ties in", "precision", "(n - above.sum()) * relevant[tied].mean()", "relevant[tied].sum()", "Two places remain"),
    ],
    "6-music": [
        ("old favourites", "split", "found * (1 - known)", "found", "no discovery"),
        ("undamped", "damped", "1) ** power", "1) ** 0", "Damp the columns"),
        ("no intercept", "new_songs", "scores.mean(axis=1, keepdims=True) + ", "", "intercept is missing"),
        ("played songs recommended", "playlists", "order[known[listener, order] == 0]", "order", "already played"),
        ("all listeners", "judge", "reciprocal[found.any(axis=1)]", "reciprocal", "found nothing"),
    ],
    "7-missing-entries": [
        ("offsets apart", "offsets", "np.linalg.solve(gram + nu * np.eye(len(gram)), totals)", "totals / (np.diag(gram) + nu)", "together"),
        ("gaps as zeros", "surprises", "gram = Q[known].T @ Q[known]", "gram = Q.T @ Q", "A gap is not a zero"),
        ("residual in the gaps", "grow", "np.nan_to_num(A - P @ Q.T)", "np.nan_to_num(A) - P @ Q.T", "zeros in the gaps"),
        ("lopsided", "balance", "U * np.sqrt(s), right @ Vt.T * np.sqrt(s)", "U * s, right @ Vt.T", "square root"),
        ("product formed", "balance", "(left, R), (right, S) = np.linalg.qr(P), np.linalg.qr(Q)", "(left, R), (right, S) = np.linalg.qr(P), np.linalg.qr(Q); P @ Q.T", "size of PQ"),
        ("each on its own", "choose", "doubt([*chosen, j])", "doubt([j])", "nearly repeats"),
    ],
}  # fmt: skip
EVERY_MISTAKE = [
    pytest.param(name, *row, id=f"{name}-{row[0]}")
    for name, rows in MISTAKES.items()
    for row in rows
]
COSTS_EVERYTHING = (
    "variance",
    "penalised intercept",
    "leak across folds",
    "unsquared energy",
    "played songs recommended",
)


def other_way(name):
    return (Path(__file__).with_name("other_ways") / f"{name}.py").read_text("utf-8")


def blanks(path):
    cells = enumerate(nbformat.read(path, 4).cells, start=1)
    return {number for number, cell in cells if cell.source.endswith("    ...")}


def changed(source, old, new):
    assert source.count(old) == 1
    return source.replace(old, new)


@pytest.fixture(scope="module")
def graded(new_classroom, handouts, solutions):
    """Grade one class for each assignment, when first asked for."""
    classes = {}

    def results(name):
        if name not in classes:
            room = new_classroom()
            shutil.copy(MASTERS / f"{name}.ipynb", room.inbox / "master.ipynb")
            shutil.copy(handouts / name / f"{name}.ipynb", room.inbox / "blank.ipynb")
            room.submit("other", other_way(name))
            for mistake, _, old, new, _ in MISTAKES[name]:
                room.submit(mistake, changed(solutions(name), old, new))
            classes[name] = room.grade(name, masters=MASTERS)
            results.out[name] = room.out
        return classes[name]

    results.out = {}
    return results


def self_check(handout, question, source):
    scope = {}
    exec(source, scope)
    return failures(handout / "tests" / f"{question}.py", scope)


@pytest.mark.parametrize("name", names())
def test_the_master_and_another_method_score_full_marks_and_a_blank_none(
    name, graded, handouts
):
    results = graded(name)
    assert results["master"].score == 20
    assert results["other"].score == 20, results["other"].faults
    assert results["blank"].score == 0
    assert results["blank"].own_cells.keys() == blanks(
        handouts / name / f"{name}.ipynb"
    )
    assert results["blank"].written == {"experiment": "", "reasoning": ""}


@pytest.mark.parametrize("name, mistake, question, old, new, hint", EVERY_MISTAKE)
def test_a_mistake_costs_its_own_question_and_no_other(
    name, mistake, question, old, new, hint, graded
):
    marks = dict(graded(name)[mistake].marks)
    assert marks.pop(question) <= (0 if mistake in COSTS_EVERYTHING else 2)
    assert list(marks.values()) == [4, 4, 4, 4]


@pytest.mark.parametrize("name, mistake, question, old, new, hint", EVERY_MISTAKE)
def test_the_self_check_names_the_mistake(
    name, mistake, question, old, new, hint, handouts, solutions
):
    source = changed(solutions(name), old, new)
    assert re.search(hint, "\n".join(self_check(handouts / name, question, source)))


@pytest.mark.parametrize("name", names())
def test_the_solutions_pass_their_self_checks(name, handouts, solutions):
    for question in read_master(MASTERS / f"{name}.ipynb").questions:
        assert self_check(handouts / name, question.name, solutions(name)) == []


@pytest.mark.parametrize("method", ["BFGS", "CG", "L-BFGS-B", "Powell", "Nelder-Mead"])
def test_an_optimiser_loses_no_mark_without_a_warning(method, handouts, solutions):
    source = f"""{solutions("1-ridge")}
from scipy.optimize import minimize
def solve_penalised(Z, y, w, penalties):
    cost = lambda t: w @ (y - Z @ t) ** 2 + penalties @ t**2
    return minimize(cost, np.zeros(Z.shape[1]), method={method!r}).x"""
    exec(source, theirs := {})
    exec(solutions("1-ridge"), model := {})
    for question in read_master(MASTERS / "1-ridge.ipynb").questions:
        right = all(agrees(c.run(theirs), c.run(model)) for c in question.cases)
        assert right or self_check(handouts / "1-ridge", question.name, source)
        assert right or method != "BFGS"  # the default


def test_the_report_names_hard_cases_and_the_public_solutions(graded):
    graded("1-ridge")
    text = (graded.out["1-ridge"] / "report.html").read_text("utf-8")
    # The blank, and two mistakes in the third question
    assert "<td>3&nbsp;of&nbsp;9</td><td>Question 3. The whole fit" in text
    (group,) = re.findall("<h3>(.*)</h3>", text)
    assert {"(the public solutions)", "master"} < set(group.split(", "))
    assert not {"blank", "other"} & set(group.split(", "))


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
@pytest.mark.parametrize("name", names())
def test_the_experiment_prints_the_numbers_in_its_rubric(name, handouts):
    master, scope, printed = read_master(MASTERS / f"{name}.ipynb"), {}, io.StringIO()
    with contextlib.chdir(handouts / name), contextlib.redirect_stdout(printed):
        for source in master.code.values():
            exec(source, scope)
    plt.close("all")
    decimals = re.compile(r"\d+\.\d+").findall
    quoted = set(decimals(master.written[0].rubric[0]))
    prose = "".join(cell.text for cell in master.given if cell.kind != "code")
    assert len(quoted) >= 4
    assert quoted <= set(decimals(printed.getvalue() + prose))


@pytest.mark.parametrize("name", names())
def test_each_rubric_adds_up_to_its_question(name):
    for question in read_master(MASTERS / f"{name}.ipynb").written:
        for text in (question.text, question.rubric):
            points = re.findall(r"\*\((\d) points?\)\*", "".join(text))
            assert sum(map(int, points)) == question.points
