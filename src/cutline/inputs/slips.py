"""Signs that classes or groups are not what the user meant. What is sure is refused, and the rest gets a remark."""

import math
import unicodedata
from collections.abc import Hashable, Iterable, Sequence

from cutline.errors import ON_COMMAND_LINE, InputError, listing, option
from cutline.inputs.columns import Column
from cutline.inputs.labels import advice_on_padding
from cutline.inputs.matching import like_scores, missing_words, padding_among, spelling, whole_number
from cutline.inputs.wrong_rows import Doubt, refuse

MOST_GROUPS = 100_000
FEW_GROUPS = 20  # more groups than this, with a row each, are ids
OTHER_CODES = ({0, 255}, {-1, 1}, {1, 2})  # of two classes, besides 0 and 1


def refuse_scores(predicted: Column, never_true: Iterable[Hashable]) -> None:
    """Refuse fractions that are predicted and never true. A file gives its numbers as text."""
    if scores := like_scores(never_true, predicted.from_file):
        advice = (
            f"Pass it as {option('score')}."
            if ON_COMMAND_LINE.get()
            else f"Evaluate them as scores, or apply a threshold first. If they are classes, pass {option('labels')}."
        )
        raise InputError(
            f"{predicted.name} holds {listing(scores, 3)}, which look like scores and not like classes. {advice}"
        )


def if_classes() -> str:
    return "list them all with --classes" if ON_COMMAND_LINE.get() else f"list them all as {option('labels')}"


def doubt_padding(true: Column, classes: Sequence[Hashable], doubt: Doubt = refuse) -> None:
    """Ask about a class that stands apart from the others as padding does."""
    if (label := padding_among(classes)) is not None:
        others = [other for other in classes if other != label]
        doubt(
            f"{true.name} holds {label!r} beside the classes {listing(others, 3)}. {advice_on_padding(classes)} "
            f"If all are classes, {if_classes()}."
        )


def never_predicted(true: Column, true_classes: Sequence[Hashable], predicted: Sequence[Hashable]) -> str | None:
    """The question to ask where a model gives every class but one, which is such as -1 or 99 beside 0 and 1."""
    if len(true_classes) != len(predicted) + 1 or len(predicted) < 2 or whole_number(predicted[0]) is None:
        return None
    label, *others = set(true_classes) - set(predicted)
    if others or math.isnan(_count_from(predicted)):
        return None
    if (number := whole_number(label)) is None or 0 <= number <= 2 * len(predicted) + 2:
        return None
    return (
        f"{true.name} holds {label!r} beside the classes {listing(predicted, 3)}, and it is never predicted. If it "
        f"marks unlabelled rows, leave those out with {option('ignore_index', label)}. If all are classes, "
        f"{if_classes()}."
    )


def coded_apart(
    true: Column, true_classes: Sequence[Hashable], predicted: Column, predicted_classes: Sequence[Hashable]
) -> str | None:
    """The question to ask where one column says yes and no as 1 and 0, and the other in other numbers."""
    sides = [(true, true_classes), (predicted, predicted_classes)]
    if max(len(true_classes), len(predicted_classes)) > 2 or true_classes == predicted_classes:
        return None
    for (_, plain), (column, coded) in (sides, sides[::-1]):
        numbers, booleans = {*map(whole_number, coded)}, all(isinstance(label, bool) for label in plain)
        if (booleans and None not in numbers and not numbers <= {0, 1}) or (
            numbers in OTHER_CODES and {*map(whole_number, plain)} == {0, 1}
        ):
            yes = max(coded, key=lambda label: whole_number(label) or 0)
            fix = "write both the same way" if column.from_file else f"pass {column.name} == {yes!r}"
            padding = advice_on_padding(coded, [yes]) if column is true else ""
            return (
                f"{true.name} holds {listing(true_classes)}, but {predicted.name} holds {listing(predicted_classes)}. "
                f"If {yes!r} in {column.name} means yes, {fix}. {padding}{padding and ' '}"
                f"If all are classes, {if_classes()}."
            )
    return None


def review_predictions(
    true: Column, true_classes: Sequence[Hashable], predicted: Column, predicted_classes: Sequence[Hashable]
) -> tuple[str, ...]:
    """Remarks on the classes that occur in two columns, such as -1 and 1 against 0 and 1."""
    known = set(true_classes)
    never_true = [label for label in predicted_classes if label not in known]
    classes = [*true_classes, *never_true]
    remarks = _look_alikes(classes, "classes")
    if words := missing_words(classes):
        blank = "leave those cells blank" if true.from_file else "replace it with None"
        remarks += (f"{words[0]!r} was counted as a class. If it means missing, {blank}.",)
    elif true.from_file and len(classes) > 2 and len(odd := [c for c in classes if whole_number(c) is None]) == 1:
        remarks += (f"{odd[0]!r} was counted as a class, beside whole numbers. If it is a slip, correct it.",)
    if not never_true:
        return remarks
    refuse_scores(predicted, never_true)
    found = f"labels are {listing(true_classes, 3)}, but {predicted.name} holds {listing(predicted_classes, 3)}"
    if len(classes) > 3 and len(never_true) == len(predicted_classes):
        found += ": they have no class in common"
        if true.from_file:  # arrays may be one small batch, which a model can get all wrong
            otherwise = "name other columns" if ON_COMMAND_LINE.get() else f"list every class as {option('labels')}"
            raise InputError(f"the {found}. Write both the same way, or {otherwise}.")
    elif not len(predicted_classes) == len(true_classes) > 1:
        return remarks
    elif true.from_file and _count_from(true_classes) + _count_from(predicted_classes) == 1 and len(classes) > 3:
        raise InputError(f"the {found}. Count both from the same number. If all are classes, {if_classes()}.")
    return (f"Are the classes coded alike? The {found}.", *remarks)


def _count_from(classes: Sequence[Hashable]) -> float:
    """0 or 1, if the classes are the whole numbers from there."""
    numbers = {*map(whole_number, classes)}
    return next((first for first in (0, 1) if numbers == {*range(first, first + len(classes))}), math.nan)


def review_groups(name: str, groups: Sequence[Hashable], rows: int) -> tuple[str, ...]:
    """Remarks on the groups of the column called `name`. Ids are refused."""
    if len(groups) == rows > FEW_GROUPS:
        raise InputError(
            f"{name} has {len(groups):,} groups of one row each, and a group needs at least two. Is it an id? "
            f"Pass {option('by')} a column such as a country or a month."
        )
    return _look_alikes(groups, "groups")


def _look_alikes(labels: Iterable[Hashable], nouns: str) -> tuple[str, ...]:
    """`US` and `us.` may be a slip of the keyboard, or two real codes. They are kept apart, but not silently."""
    seen: dict[str, str] = {}
    for label in labels:
        if isinstance(label, str):
            look = spelling("".join(unicodedata.normalize("NFKC", label).split())).rstrip(".")
            if (first := seen.setdefault(look, label)) != label:
                return (f"{first!r} and {label!r} look alike, but were counted as different {nouns}.",)
    return ()
