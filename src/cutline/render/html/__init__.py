"""A result as one HTML page that works offline."""

from collections.abc import Iterable
from typing import Any

from cutline.render.html.templating import render_page
from cutline.sources.output import PathLike, check_output, write_whole


def to_html(
    result: Any, path: PathLike | None = None, *, source: str = "", inputs: Iterable[PathLike] = (), at: Any = None
) -> str:
    """The page, which is also written to `path` if one is given, but never over one of the `inputs`.

    `source` says what was read. `at` is a threshold or a saved cut to report on.
    """
    from cutline.render.html.pages import page_of  # loads Matplotlib, which a notebook's tables do not need

    if path is not None:
        check_output(path, inputs)
    text = render_page(page_of(result, at), source)
    if path is not None:
        write_whole(path, lambda draft: draft.write_text(text, encoding="utf-8"))
    return text
