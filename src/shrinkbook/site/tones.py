"""Keep the tones of photographs and heat maps on a dark page.

The style sheet turns each static figure light on dark. Where a figure says which of
its areas are images, an unchanged copy is laid over it and clipped to those areas.
"""

from docutils import nodes
from nbformat import NotebookNode
from sphinx.application import Sphinx

FORMATS = ("image/png", "image/jpeg")


def clip_path(areas: list[list[float]]) -> str:
    """One CSS polygon that covers `areas`: left, bottom, right and top, as shares."""
    corners = []
    for left, bottom, right, top in areas:
        ring = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
        corners += [*ring, (0, 1)]  # the way there and back encloses nothing
    return f"polygon({', '.join(f'{x:.2%} {1 - y:.2%}' for x, y in corners)})"


def _html(text: str) -> nodes.raw:
    return nodes.raw("", text, format="html")


def note_areas(page: nodes.document, notebook: NotebookNode) -> None:
    """Copy each figure's areas from its output; MyST-NB keeps only the size."""
    for cell in page.findall(nodes.container):
        if cell.get("nb_element") != "cell_code":
            continue
        figures = [
            output.metadata.get(form, {})
            for output in notebook.cells[cell["cell_index"]].outputs
            for form in output.get("data", {})
            if form in FORMATS
        ]
        forms = [
            n for n in cell.findall(nodes.container) if n.get("mime_type") in FORMATS
        ]
        for form, figure in zip(forms, figures, strict=False):  # a tag may hide all
            whole = [[0, 0, 1, 1]] if form["mime_type"] == "image/jpeg" else []
            form.next_node(nodes.image)["tones"] = figure.get("tones", whole)


def overlay(app: Sphinx, page: nodes.document, name: str) -> None:
    """Lay its unchanged copy over each figure that has such areas."""
    for image in list(page.findall(nodes.image)):
        if app.builder.format == "html" and (areas := image.get("tones")):
            copy = image.deepcopy()
            copy["alt"] = ""
            start = _html(f'<div class="sb-tones" style="--areas: {clip_path(areas)}">')
            place = image.parent.index(image)
            image.parent[place : place + 1] = [start, image, copy, _html("</div>")]
