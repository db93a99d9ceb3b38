"""A result as one HTML page that works offline."""

from collections.abc import Iterable
from typing import Any

from cutline.render.html.templating import render_page
from cutline.sources.output import PathLike, check_output, write_whole


def to_html(
    result: Any,
    path: PathLike | None = None,
    *,
    source: str = "",
    facts: Iterable[tuple[str, str]] = (),
    notes: Iterable[str] = (),
    inputs: Iterable[PathLike] = (),
    **options: Any,
) -> str:
    """The page, which is also written to `path` if one is given, but never over one of the `inputs`.

    `source` says what was read, and `facts` and `notes` join the page's own. The `options` are those of `summarize`.
    """
    from cutline.render.html.pages import page_of  # loads Matplotlib, which a notebook's tables do not need

    if path is not None:
        check_output(path, inputs)
    page = page_of(result, **options)
    text = render_page(page._replace(facts=[*page.facts, *facts], notes=[*notes, *page.notes]), source)
    if path is not None:
        write_whole(path, lambda draft: draft.write_text(text, encoding="utf-8"))
    return text
