"""Results as tables in a notebook: the same blocks that the terminal prints."""

from cutline.render.html.templating import render
from cutline.render.summary import summarize


def as_html(result: object) -> str:
    return render("notebook.html", blocks=summarize(result))
