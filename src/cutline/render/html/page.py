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

SCRIPTS = ("numbers.js", "tables.js", "stops.js", "goal_plot.js", "slider.js")


def as_page(report: Report) -> str:
    """The page's own policy lets the browser run its one script and fetch nothing."""
    with for_browser():
        sections = [
            (section.title, [_prepared(block, report) for block in section.blocks]) for section in report.sections
        ]
    style, script = _read("page.css"), "\n".join(['"use strict";', *map(_read, SCRIPTS)])
    explained = {metric.title: metric.description for metric in report.metrics if metric.description}
    return render(
        "page.html",
        report=report,
        notes=unique(report.notes),
        details=unique(report.details),
        headlines=[*map(_card, report.headlines)],
        sections=sections,
        glossary=[*explained.items(), *report.terms],
        style=Markup(style),
        script=Markup(script),
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
    )


def _read(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text("utf-8")


def _prepared(block: Block, report: Report) -> object:
    if isinstance(block, Pictures):
        return drawn(block)
    return slider(block, report.command) if isinstance(block, Explorer) else block


def _card(headline: Headline) -> tuple[str, str, str, str]:
    title, figure, remark = headline
    if isinstance(figure, str):
        return title, figure, "", remark
    bounds = formatting.bounds(figure).replace(" ", "\xa0")
    return title, formatting.value(figure), bounds and f"{formatting.percent(figure.level)} interval {bounds}", remark
