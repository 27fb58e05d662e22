"""What a reader does in JupyterLite, from the first edit to handing in."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import shrinkbook as sb
from shrinkbook.cli import main
from shrinkbook.course import MASTERS, names
from shrinkbook.site.lite.contents import not_yet_run
from shrinkbook.site.lite.python import OFFICIAL
from tests.lite.visitor import NOTEBOOK, Visitor, code_cells, printed

CHAPTER = "01-least-squares.ipynb"


@pytest.fixture
def newcomer(browser, host, pyodide):
    visitor = Visitor(browser, host, cut_off=pyodide is not None)
    yield visitor
    visitor.context.close()


@pytest.fixture
def replace_on_site(host):
    """Change files in lite/ for the length of a test."""
    before = {}

    def replace(name, change):
        path = host.site / "lite" / name
        before[path] = path.read_bytes()
        path.write_bytes(change(before[path]))

    yield replace
    for path, content in before.items():
        path.write_bytes(content)


def text_of(notebook):
    return "\n".join("".join(cell["source"]) for cell in notebook["cells"])


def test_edits_outlive_a_failed_download_a_reload_and_a_new_edition(
    browser, host, replace_on_site
):
    official = json.dumps(OFFICIAL).encode()
    replace_on_site("python.json", lambda old: old.replace(b'"pyodide/"', official))
    heard = len(host.heard)
    reader = Visitor(browser, host, cut_off=True)
    page = reader.page
    reader.open(CHAPTER)
    status = reader.status("Python could not")
    assert "from cdn.jsdelivr.net. Check your connection" in status
    outside = {line.split()[1] for line in host.heard[heard:] if "CONNECT" in line}
    assert outside == {"cdn.jsdelivr.net:443"}
    del host.heard[heard:]

    assert "in this browser only" in page.inner_text("#book-note")
    page.locator(".jp-CodeCell .cm-content").first.click()
    page.keyboard.type("# my own line")
    page.wait_for_function(f"!{NOTEBOOK}.model.dirty")

    def revise(old):
        return not_yet_run(old.replace(b"Least squares", b"Revised squares"))

    replace_on_site(f"files/{CHAPTER}", revise)
    page.reload()
    reader.wait_for_notebook()
    page.wait_for_selector("#book-note:has-text('newer edition')")
    assert "# my own line" in text_of(reader.notebook())

    page.click("#book-original")
    page.wait_for_selector("#book-note:has-text('This is the original')")
    assert "Revised squares" in text_of(reader.notebook())
    assert "# my own line" not in text_of(reader.notebook())
    reader.open(CHAPTER.replace(".ipynb", " (copy).ipynb"))
    assert "# my own line" in text_of(reader.notebook())
    reader.context.close()
    del host.heard[heard:]


@pytest.mark.parametrize(
    "pattern", ["*.wasm", pytest.param("scipy-*", marks=pytest.mark.slow)]
)
def test_a_download_that_is_cut_short_is_explained(
    newcomer, host, pyodide, replace_on_site, pattern
):
    if pyodide is None:
        pytest.skip("needs a copy of Pyodide to damage")
    file = next((host.site / "lite" / "pyodide").glob(pattern))
    replace_on_site(f"pyodide/{file.name}", lambda whole: whole[:100_000])
    newcomer.open(CHAPTER)
    status = newcomer.status("Python could not", "Ready")
    assert "could not be downloaded from 127.0.0.1" in status


LINEAR_ALGEBRA = """
import numpy as np
import shrinkbook as sb

# Four fifths of the molecules, standardised: NumPy's own SVD gives NaN here.
X = sb.datasets.permeability().X
X = np.delete(X, np.random.default_rng(0).permutation(165)[99:132], axis=0)
sd = X.std(axis=0)
A = ((X[:, sd > 0] - X[:, sd > 0].mean(axis=0)) / sd[sd > 0]).T
print(np.isnan(np.linalg._umath_linalg.svd_n_s.__wrapped__(A)[1]).all())

U, s, Vt = np.linalg.svd(A, full_matrices=False)
print(np.allclose(U * s @ Vt, A), np.allclose(U.T @ U, np.eye(132)))
print(np.allclose(A @ np.linalg.pinv(A, 1e-10) @ A, A))
print(np.allclose(np.linalg.svd([A, A]).S, s))

def fails(function, *arguments):
    try:
        function(*arguments)
    except np.linalg.LinAlgError:
        return True
    return False

singular, unknown = np.ones((2, 2)), np.full((3, 3), np.nan)
print(fails(np.linalg.inv, singular), fails(np.linalg.solve, singular, [1, 2]))
print(fails(np.linalg.cholesky, -np.eye(2)), fails(np.linalg.svd, unknown))
print(np.linalg.cond(singular, 1), np.isnan(np.linalg.inv(unknown)).all())
"""


@pytest.mark.slow
def test_numpy_is_right_or_raises_as_it_does_elsewhere(visitor):
    visitor.open("index.ipynb")
    assert visitor.run(LINEAR_ALGEBRA).split() == [*["True"] * 9, "inf", "True"]


def upload(visitor, *paths):
    with visitor.page.expect_file_chooser() as chooser:
        visitor.page.get_by_title("Upload Files").first.click()
    chooser.value.set_files(paths)
    for path in paths:
        visitor.page.wait_for_selector(f".jp-DirListing-item:has-text('{path.name}')")


@pytest.mark.slow
def test_own_files_come_back_as_downloads_and_never_reach_a_server(
    visitor, host, tmp_path
):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"größe": rng.uniform(30, 90, 80).round(1)})
    table["secretprice"] = (3 * table["größe"] + rng.normal(size=80)).round(2)
    table.loc[78:, "secretprice"] = np.nan
    sheet, photo = tmp_path / "secret.csv", tmp_path / "secret.jpg"
    table.to_csv(sheet, index=False, sep=";", decimal=",", encoding="cp1252")
    table.to_excel(tmp_path / "secret.xlsx", index=False)
    Image.fromarray(sb.datasets.photo("coffee").pixels).save(photo)

    heard = len(host.heard)
    visitor.open("13-your-own-data.ipynb")
    upload(visitor, sheet, photo, tmp_path / "secret.xlsx")
    settings = {"FILE": sheet.name, "TARGET": "secretprice", "PHOTO": photo.name}
    settings["READ_OPTIONS"] = {"encoding": "cp1252"}
    setting = re.compile(f"^({'|'.join(settings)}) = .*", re.MULTILINE)
    visitor.edit(lambda s: setting.sub(lambda m: f"{m[1]} = {settings[m[1]]!r}", s))
    assert not re.findall(
        r"\[(?:error|warning)\].*", "".join(map(printed, visitor.run_all()))
    )

    def fetched(name):
        visitor.download(f"a[download='{name}']").save_as(tmp_path / name)
        return tmp_path / name

    truth = 3 * table["größe"][78:]
    predictions = pd.read_csv(fetched("predictions.csv"), encoding="utf-8")
    assert np.allclose(predictions.iloc[:, -3], truth, atol=1)
    model = sb.load_model(fetched("model.json"))
    assert np.allclose(model.predict(table[78:]), truth, atol=1)
    expected = sb.compress_image(photo, 20).pixels
    assert (
        np.abs(np.asarray(Image.open(fetched("small.png")), float) - expected).mean()
        < 1
    )

    beside = """sb.fit_table("secret.xlsx", "secretprice").save("secret.json")
print(sb.load_model("secret.json").coef.round().to_dict())"""
    assert visitor.run(beside) == "{'größe': 3.0}\n"
    again = """for level in (1, 2):
    sb.compress_image([[level]]).save("secret.png", overwrite=True)
print(sb.compress_image("secret.png").pixels)"""
    assert visitor.run(again) == "[[2]]\n"

    # Only a plain request for one of the site's own files, which can carry nothing.
    for request in host.heard[heard:]:
        method, target, _ = request.split(maxsplit=2)
        assert method == "GET"
        assert (host.site / target.partition("?")[0][1:]).exists(), target
        assert "secret" not in request
        assert "Content-Length" not in request


def solved(name):
    """A function that turns each of the student's cells into the master's."""
    master = json.loads((MASTERS / f"{name}.ipynb").read_bytes())
    sources = ["".join(cell["source"]) for cell in code_cells(master)]
    solutions = {s.partition("\n")[0]: s for s in sources if "SOLUTION" in s}
    return lambda source: solutions.get(source.partition("\n")[0], source)


@pytest.mark.slow
@pytest.mark.parametrize("name", names())
def test_an_assignment_done_in_the_browser_earns_full_marks(visitor, tmp_path, name):
    visitor.open(f"assignments/{name}/{name}.ipynb")
    visitor.edit(solved(name))
    shown = "".join(map(printed, visitor.run_all()))
    assert not re.findall(r"(?:\[error\]|\[warning\]|❌).*", shown)
    assert shown.count("✅") == 5

    visitor.download("#book-download").save_as(tmp_path / "class" / "ada.ipynb")
    options = ["--out", str(tmp_path / "marks"), "--trusted"]
    assert main(["grade", name, str(tmp_path / "class"), *options]) == 0
    marks = pd.read_csv(tmp_path / "marks" / "grades.csv", encoding="utf-8-sig")
    assert marks["score"].tolist() == [20]


@pytest.mark.slow
def test_self_checks_work_over_plain_http_which_allows_no_service_worker(newcomer):
    newcomer.context.add_init_script("delete Navigator.prototype.serviceWorker")
    newcomer.open("assignments/1-ridge/1-ridge.ipynb")
    newcomer.edit(solved("1-ridge"))
    assert "".join(map(printed, newcomer.run_all())).count("✅") == 5
