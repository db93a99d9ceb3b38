"""A report as one page. Importing this loads Matplotlib, which a notebook's tables do not need."""

import base64
import hashlib
from importlib.resources import files

from markupsafe import Markup

from cutline import __version__, formatting
from cutline.render.html.pictures import drawn, for_browser
from cutline.render.html.slider import slider
from cutline.render.html.templating import render
from cutline.render.model import Block, Explorer, Headline, Pictures, Report, unique


def as_page(report: Report) -> str:
    """The page's own policy lets the browser run its one script and fetch nothing."""
    with for_browser():
        sections = [(section.title, [*map(_prepared, section.blocks)]) for section in report.sections]
    style, script = ((files(__package__) / "templates" / name).read_text("utf-8") for name in ("page.css", "page.js"))
    explained = {metric.title: metric.description for metric in report.metrics if metric.description}
    return render(
        "page.html",
        report=report,
        notes=unique(report.notes),
        headlines=[*map(_card, report.headlines)],
        sections=sections,
        glossary=[*explained.items(), *report.terms],
        style=Markup(style),
        script=Markup(script),
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
    )


def _prepared(block: Block) -> object:
    if isinstance(block, Pictures):
        return drawn(block)
    return slider(block) if isinstance(block, Explorer) else block


def _card(headline: Headline) -> tuple[str, str, str, str]:
    title, figure, remark = headline
    if isinstance(figure, str):
        return title, figure, "", remark
    bounds = formatting.bounds(figure)
    return title, formatting.value(figure), bounds and f"{formatting.percent(figure.level)} interval {bounds}", remark
