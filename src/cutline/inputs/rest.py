"""One class against the rest. Whatever is not positive would count as negative, so each must be a real class."""

import re
import unicodedata
from collections.abc import Hashable, Mapping
from itertools import pairwise

from cutline.inputs.matching import MISSING_WORDS, spelling, whole_number

_TOTALS = {"total", "totals", "subtotal", "grandtotal", "gesamt", "summe", "합계", "총계"}
FEW_ROWS = 5  # a slip of the hand is made no more often
_UNLABELLED = re.compile(r"unknown|unk|unlabell?ed|missing|pending|tbd|nil|nd|na|notavailable|undefined|unclear|")
_ANSWERS = ({"yes", "no"}, {"y", "n"}, {"true", "false"}, {"positive", "negative"}, {"pos", "neg"}, {"양성", "음성"})


def doubtful_class(rows: Mapping[Hashable, int], positive: Hashable) -> tuple[Hashable, str] | None:
    """A class that may be no negative, and what it looks like instead. `rows` counts each class."""
    others = sorted((label for label in rows if label != positive), key=rows.__getitem__)
    numbers = {label: number for label in rows if (number := whole_number(label)) is not None}
    ranked = sorted(numbers.values())
    steps = [high - low for low, high in pairwise(ranked)]
    answers = next((pair for pair in _ANSWERS if pair <= {*map(spelling, rows)}), None)
    for label in others:
        text, number = spelling(label), numbers.get(label)
        apart = len(steps) > 1 and number == ranked[-1] and steps[-1] > 2 * max(steps[:-1])  # as 9 is from 0 and 1
        if text in MISSING_WORDS or _UNLABELLED.fullmatch(_letters(label)) or (number or 0) < 0 or apart:
            return label, "a mark of unlabelled rows"
        if is_total(label) or _letters(label) in ("sum", "mean", "average"):
            return label, "a total"
        if number is None and _is_misspelt(label, positive, rare=5 * rows[label] <= rows[positive]):
            return label, f"another spelling of {positive!r}"
        if len(numbers) < len(rows) and len(numbers) != 0 and (number is None) == (2 * len(numbers) > len(rows)):
            return label, "no class of the same kind as the others"
        if answers and text not in answers | {"neutral", "mixed"}:
            return label, "neither a yes nor a no"
    rare = [label for label in others if rows[label] <= FEW_ROWS]
    common = [count for count in rows.values() if count > FEW_ROWS]
    if 2 * len(rows) > sum(rows.values()) or (rare and common and 10 * rows[rare[-1]] <= min(common)):
        return others[0], "a slip, since it has so few rows"
    return None


def is_total(label: Hashable) -> bool:
    return _letters(label) in _TOTALS


def _letters(label: Hashable) -> str:
    """Signs after a word belong to it, as in the blood group `A+`."""
    return re.sub(r"^\W+$|[^\w+-]|_|-(?=\w)", "", spelling(unicodedata.normalize("NFKC", str(label))))


def _is_misspelt(label: Hashable, positive: Hashable, rare: bool) -> bool:
    """`mouse` and `house` are two classes if both are common, and `type1` and `type2` in any case."""
    one, other = _letters(label), _letters(positive)
    if one == other or not rare or re.findall(r"\d+", one) != re.findall(r"\d+", other):
        return one == other
    from difflib import SequenceMatcher  # which would slow every first call

    near = abs(len(one) - len(other)) <= 1 and SequenceMatcher(None, one, other).ratio() >= 0.75
    return near or other.startswith(one) or one.startswith(other)
