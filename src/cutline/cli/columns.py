"""Which column is which: as the flags say, or else the only one that it can be."""

from collections.abc import Sequence

from cutline.errors import InputError, listing, option
from cutline.sources.files import Table
from cutline.sources.files.guessing import candidates
from cutline.sources.files.names import fold, hint


def is_pattern(name: str, table: Table) -> bool:
    return "*" in name and name not in table.columns


def named(table: Table, names: Sequence[str], taken: Sequence[str] = ()) -> dict[str, str]:
    """The real names of columns, keyed by what the `*` of a pattern matched, or else by themselves."""
    found: dict[str, str] = {}
    others = set(taken)
    for name in names:
        if is_pattern(name, table):
            matches = {key: column for key, column in table.matching(name).items() if column not in others}
        else:
            matches = {table.find(name): table.find(name)}
        if twice := [column for key, column in matches.items() if key in found or column in found.values()]:
            raise InputError(f"column {twice[0]!r} is named twice, or stands for the same thing as another.")
        found |= matches
    if not found:
        raise InputError(f"{listing(names)} matches only columns of {table.name} that have another use.")
    return found


def guess_predictions(table: Table, taken: Sequence[str], every: bool) -> tuple[list[str], bool]:
    """The column of scores or predicted classes (`every` one, for a comparison), and whether they are classes."""
    profiles = table.profiles(taken)
    scores = candidates("score", profiles)
    classes = [column.name for column in profiles if column.hint == "predicted" and not column.fractional]
    convincing = [one for one in profiles if one.name in scores and (one.fractional or one.hint == "score")]
    if classes and not convincing:
        if len(classes) > 1 and not every:
            raise InputError(
                f"{table.name} has predicted classes in {listing(classes)}. "
                f"Choose one, such as {option('predicted', classes[0])}."
            )
        return classes, True
    starts = {name.partition("_")[0] for name in scores}
    if len(scores) > 2 and len(starts) == 1 and not every:
        raise InputError(
            f"The scores in {table.name} could be any of {listing(scores)}. If each is for a class, pass "
            f"{option('score', starts.pop() + '_*')}; or choose one, such as {option('score', scores[0])}."
        )
    return scores if every and scores else [table.guess("score", taken)], False


def without_verdict(scores: dict[str, str]) -> dict[str, str]:
    """`.pred_*` also matches the `.pred_class` that tidymodels writes beside its probabilities."""
    kept = {key: name for key, name in scores.items() if not (key in ("class", "label") and hint(name) == "predicted")}
    return kept or scores


def guess_id(tables: Sequence[Table]) -> str | None:
    """The one column that every table has and whose name marks an id. Row numbers are not ids."""
    marked = [name for name in tables[0].columns if hint(name) == "id" and not fold(name).startswith("unnamed")]
    shared = [name for name in marked if all(table.has(name) for table in tables)]
    return shared[0] if len(shared) == 1 else None
