"""Column names: how they are compared, and which ones say what their column holds."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

from cutline.errors import InputError
from cutline.inputs.matching import NUMBER
from cutline.sources.files.limits import MOST_COLUMNS

Hint = Literal["score", "predicted", "label", "id"]

# In order of precedence: `label_score` is a score, and `predicted_label` is not the truth.
_WORDS: dict[Hint, set[str]] = {
    "score": {"score", "scores", "p", "prob", "probs", "proba", "probability", "probabilities", "logit", "logits"}
    | {"confidence", "점수", "확률"},
    "predicted": {"pred", "preds", "predicted", "prediction", "predictions", "yhat", "hat", "guess", "예측"},
    "label": {"label", "labels", "y", "target", "true", "truth", "actual", "class", "outcome", "gt", "gold", "정답"},
    "id": {"id", "index", "idx", "row", "nr", "uuid", "unnamed"},
}
_STANDARD = {"ground", "test"}.union(*_WORDS.values())
PADDING = " \t\r\n\x0b\x0c\x00\xa0\u2007\u2009\u202f\u3000\u200b\u200e\u200f\u2060\ufeff"


def trim(text: str) -> str:
    """Without the spaces around it, seen or unseen, and with accents in their composed form."""
    return unicodedata.normalize("NFC", text.strip(PADDING))


def fold(name: str) -> str:
    """Two names are the same if they fold alike: letter case and spaces do not count."""
    return "".join(unicodedata.normalize("NFKC", name.strip(PADDING)).casefold().split())


def pattern(wanted: str) -> re.Pattern[str]:
    """Matches whole names. Group 1 runs from what the first `*` stands for to what the last does."""
    first, *middle, last = (r"\s*".join(map(re.escape, "".join(part.split()))) for part in trim(wanted).split("*"))
    return re.compile(rf"{first}\s*({'.*?'.join(['', *middle, ''])})\s*{last}", re.IGNORECASE | re.DOTALL)


def words(name: str) -> set[str]:
    """Those of `y_true`, `p.1` or `fraudScore`."""
    return set(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def hint(name: str) -> Hint | None:
    """What any word of a name says about its column."""
    found = words(name)
    return next((kind for kind, known in _WORDS.items() if found & known), None)


def standard(name: str) -> Hint | None:
    """The role of a name that has no other words: `y_true` is a label, and `contract_class` is nothing."""
    return hint(name) if words(name) <= _STANDARD else None


def column_names(cells: Sequence[str], file: str) -> list[str]:
    if len(cells) > MOST_COLUMNS:
        raise InputError(f"{file} has {len(cells):,} columns, and the limit is {MOST_COLUMNS:,}. Save fewer of them.")
    return [" ".join(trim(cell).split()) or f"unnamed {number}" for number, cell in enumerate(cells, 1)]


def natural_order(text: str) -> tuple[object, ...]:
    """A sort key that puts numbers first and by value, and `class2` before `class10`."""
    if re.fullmatch(NUMBER, text):
        return 0, float(text), text
    parts = re.split(r"([0-9]+)", text.casefold())
    return 1, [float(part) if odd % 2 else part for odd, part in enumerate(parts)], text
