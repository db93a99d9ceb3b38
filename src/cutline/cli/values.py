"""From what was typed after a flag to numbers and cuts."""

import os
from collections.abc import Sequence
from dataclasses import replace

from cutline.cli.options import Data
from cutline.errors import InputError, option
from cutline.formatting import as_number
from cutline.results.rule import Rule, load_cut


def read_number(text: str, name: str) -> float:
    if (value := as_number(text)) is None:
        raise InputError(f"{option(name)} needs a number such as 0.9, 90% or 9000, not {text!r}.")
    return value


def read_share(text: str | None, name: str) -> float | None:
    if text is not None and not 0 < read_number(text, name) < 1:
        raise InputError(f"{option(name, text)} must lie between 0 and 1. Write a share such as 0.95, or 95%.")
    return None if text is None else read_number(text, name)


def read_pairs(texts: Sequence[str], name: str, example: str) -> dict[str, str]:
    """Each `key=value` of a repeated flag."""
    pairs: dict[str, str] = {}
    for text in texts:
        key, _, value = (part.strip() for part in text.partition("="))
        if not (key and value) or key[-1] in "<>":
            raise InputError(f"cannot read {option(name, text)}. Write it as in {option(name, example)}.")
        if key in pairs:
            raise InputError(f"{option(name)} names {key} twice. Keep one.")
        pairs[key] = value
    return pairs


def read_at(text: str | None, data: Data) -> tuple[float | Rule | None, Data]:
    """The threshold or the saved cut. A saved cut brings its direction and positive class with it."""
    if text is None:
        return None, data
    if (threshold := as_number(text)) is not None:
        return threshold, data
    if not os.path.exists(os.path.expanduser(text)):
        raise InputError(f"{option('at', text)} is neither a number, such as 0.5, nor a file that holds a saved cut.")
    rule = load_cut(text)
    pos_label = str(rule.pos_label) if data.pos_label is None else data.pos_label
    return rule, replace(data, direction=data.direction or rule.direction, pos_label=pos_label)
