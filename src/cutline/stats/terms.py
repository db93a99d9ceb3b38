"""Whether metrics go by the words of machine learning or by those of the clinic. Keys are the same in both."""

import re
from contextlib import AbstractContextManager, ExitStack
from typing import Literal, get_args

from cutline.errors import InputError

Terms = Literal["standard", "clinical"]
CLINICAL: dict[str, str] = {}  # `recall` to `sensitivity`, filled by the metrics' declarations
_chosen = {"terms": "standard"}  # not a context variable, which would reach neither threads nor a notebook's next cell


def use_terms(terms: Terms) -> AbstractContextManager[object]:
    """Name the metrics in figures, tables and pages by `"clinical"` or `"standard"` terms, from now on.

    In a `with` statement, the choice ends with the block.
    """
    if terms not in get_args(Terms):
        raise InputError(f"terms is {terms!r}; choose 'clinical' or 'standard'.")
    undo = ExitStack()
    undo.callback(_chosen.update, _chosen.copy())
    _chosen["terms"] = terms
    return undo


def is_clinical() -> bool:
    return _chosen["terms"] == "clinical"


def worded(text: str) -> str:
    """Words of our own, never a user's, in the chosen terms. Average precision has no other name."""

    def clinical(found: re.Match[str]) -> str:
        term = CLINICAL[found[0].lower()]
        return re.sub("[A-Za-z]", lambda letter: letter[0].upper(), term, count=1) if found[0][0].isupper() else term

    return re.sub(rf"(?i)(?<!average )\b({'|'.join(CLINICAL)})\b", clinical, text) if is_clinical() else text
