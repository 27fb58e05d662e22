"""The book's Matplotlib figures.

`style`, `colors` and `line_labels` serve every figure. `results` has the plots behind
``.plot()``. Each other module holds the drawings of a chapter, which imports it.
"""

from shrinkbook.extras import require

require("matplotlib", "book")

from shrinkbook.explorers.picture_rank import explore_layers  # noqa: E402
from shrinkbook.figures import colors  # noqa: E402
from shrinkbook.figures.line_labels import label_lines  # noqa: E402
from shrinkbook.figures.style import panel, use_style  # noqa: E402

__all__ = ["colors", "explore_layers", "label_lines", "panel", "use_style"]
