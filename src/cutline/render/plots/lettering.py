"""Users' text in a plot: drawn literally, in a font that has its letters, at a length that fits."""

import re
import textwrap
import unicodedata
import warnings
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation
from rich.cells import cell_len

from cutline.render.plots.canvas import SMALL, TARGET, VERMILION, labelled

LONGEST = 26  # columns; a Korean or Chinese letter takes two
_STAND_INS: WeakKeyDictionary[Any, dict[str, str]] = WeakKeyDictionary()  # of each figure, by the words they replace
_KOREAN_FONTS = "NanumGothic or Noto Sans KR (on Debian or Ubuntu: apt install fonts-nanum)"
_PLAIN_FACES = ("Noto Sans", "Malgun Gothic", "Apple SD Gothic", "NanumGothic", "Sans", "Gothic")


def short(label: Any, columns: int = LONGEST) -> str:
    """A label on one line. A long one loses its middle, since names that are alike tend to differ at an end."""
    text = "".join(" " if unicodedata.category(letter) in ("Cc", "Cs", "Cn") else letter for letter in str(label))
    text = unicodedata.normalize("NFC", text)
    if cell_len(text) <= columns:
        return text
    head, tail = text[:columns], text[-columns:]
    while cell_len(head) > columns * 3 // 5:
        head = head[:-1]
    while cell_len(head + tail) >= columns:
        tail = tail[1:]
    return f"{head.rstrip()}…{tail.lstrip()}"


def short_names(labels: Sequence[Any], columns: int = LONGEST) -> list[str]:
    """Shortened labels, numbered by their places if shortening made two alike."""
    names = [short(label, columns) for label in labels]
    if len(set(names)) < len(set(map(str, labels))):
        return [f"{name} #{place}" for place, name in enumerate(names, 1)]
    return names


def two_lines(name: str) -> str:
    """A long name, broken at the space nearest its middle."""
    spaces = [place for place, letter in enumerate(name) if letter == " "]
    if cell_len(name) <= 16 or not spaces:
        return name
    place = min(spaces, key=lambda place: abs(cell_len(name[:place]) - cell_len(name[place + 1 :])))
    return f"{name[:place]}\n{name[place + 1 :]}"


def literal(texts: Iterable[Text]) -> list[str]:
    """Make these texts draw as they are written, whenever the figure is drawn. Returns what they now say."""
    texts = list(texts)
    families, missing = _fonts_for("".join(text.get_text() for text in texts))
    if missing and TARGET.get() != "browser":  # a browser brings fonts of its own
        _number_unreadable(texts, missing)
    for text in texts:
        text.set(fontfamily=families, parse_math=False, usetex=False)
    return [text.get_text() for text in texts]


def _number_unreadable(texts: Sequence[Text], missing: set[str]) -> None:
    """Words that no font has become [1], [2] and so on. The figure says what to install, and a warning lists them."""
    figure: Any = texts[0].figure
    stand_ins, letter = _STAND_INS.setdefault(figure, {}), f"[{re.escape(''.join(missing))}]"
    known, words = len(stand_ins), re.compile(rf"{letter}([\s…]*{letter})*")

    def number(found: re.Match[str]) -> str:
        return stand_ins.setdefault(found[0].replace("\n", " "), f"[{len(stand_ins) + 1}]")

    for text in texts:
        text.set_text(words.sub(number, text.get_text()))
    scripts = sorted({unicodedata.name(one, "unusual").split()[0].title().replace("Cjk", "CJK") for one in missing})
    problem = f"No installed font has the {', '.join(scripts)} letters, so numbers in brackets stand for those words."
    fix = f"Install {_KOREAN_FONTS if 'Hangul' in scripts else 'one that has, such as a font of the Noto family'}"
    if not figure.get_supxlabel():
        note = textwrap.fill(f"{problem} {fix}.", int(15 * figure.bbox.width / figure.dpi))
        figure.supxlabel(note, fontsize=SMALL, color=VERMILION)
    if new := [f"{stand_in} is {word}" for word, stand_in in stand_ins.items()][known:]:
        then = f"delete the font list in {mpl.get_cachedir()}, and restart Python"
        warnings.warn(f"{problem} {', '.join(new)}. {fix}, {then}.", stacklevel=1)


def name_ticks(axis: Any, places: Sequence[int], names: Sequence[str], **style: Any) -> None:
    axis.set_ticks(places, names, **style)
    axis.set_ticklabels(literal(axis.get_ticklabels()))


def legend(ax: Axes, place: str, **layout: Any) -> None:
    if handles := labelled(ax):
        look = {"fontsize": SMALL, "framealpha": 0.85, "edgecolor": "none", "handlelength": 2.4, "labelspacing": 0.3}
        drawn = ax.legend(handles, [" "] * len(handles), loc=place, **look | layout)  # type: ignore[call-overload]
        drawn.set_in_layout("bbox_to_anchor" in layout)
        for text, handle in zip(drawn.get_texts(), handles):
            text.set_text(handle.get_label())
        literal(drawn.get_texts())


def legends_below(axes: Sequence[Axes]) -> None:
    """Move the legends of one row of plots out of the curves' way, and make the figure taller to hold them."""
    figure: Any = axes[0].figure
    for ax in axes:
        under_label = ax.transAxes + ScaledTranslation(0, -0.42, figure.dpi_scale_trans)
        legend(ax, "upper left", bbox_to_anchor=(0, 0), bbox_transform=under_label, borderpad=0)
    lines = sum(1 + one.get_label().count("\n") for one in labelled(axes[0]))
    figure.set_figheight(figure.get_figheight() + 0.16 * lines)


def _fonts_for(text: str) -> tuple[list[str], set[str]]:
    """The user's font families, then installed ones for the letters that they lack; and the letters that none has."""
    families = list(mpl.rcParams["font.family"])
    missing = {letter for letter in text if not letter.isascii() and unicodedata.category(letter) != "Cf"}
    for family in families if missing else ():
        missing -= _letters_of(font_manager.findfont(font_manager.FontProperties(family=[family])))
    for font in _installed() if missing else ():
        if found := missing & _letters_of(font.fname):
            families.append(font.name)
            missing -= found
        if not missing:
            break
    return families, missing


def _installed() -> list[font_manager.FontEntry]:
    """Upright fonts of ordinary weight, the plainest first. Last Resort has every letter, but as a box."""

    def plainness(font: font_manager.FontEntry) -> tuple[list[bool], int, str]:
        return [face not in font.name for face in _PLAIN_FACES], len(font.name), font.name

    fonts = font_manager.fontManager.ttflist
    usable = [font for font in fonts if font.style == "normal" and font.weight in (400, "normal", "regular")]
    return sorted((font for font in usable if "LastResort" not in font.name.replace(" ", "")), key=plainness)


@cache
def _letters_of(path: str) -> frozenset[str]:
    try:
        return frozenset(map(chr, FT2Font(str(path)).get_charmap()))
    except (OSError, RuntimeError):  # removed since Matplotlib listed it
        return frozenset()
