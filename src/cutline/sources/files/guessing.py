"""Every reading of a table's columns that its first rows allow. The rules are those of docs/files.md."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

from cutline.errors import ON_COMMAND_LINE, InputError, listing, option
from cutline.inputs.matching import spelling
from cutline.inputs.two_classes import implied_classes
from cutline.sources.files.names import fold, hint, pattern, words
from cutline.sources.files.numbers import AMBIGUOUS
from cutline.sources.files.profile import Profile, high_class
from cutline.sources.files.table import Table

Reading = Mapping[str, Sequence[str]]  # the values of each flag
MOST_READINGS = 8  # that are worth listing
FEW_ROWS = 30  # that a good model may get all right


class Guesser:
    """For the predictions in `table` and the labels in `truth`, which may be the same. `used` have other roles.

    `direction` is None unless the user gave it.
    """

    def __init__(
        self, truth: Table, table: Table, used: Sequence[str], positive: str | None = None, direction: str | None = None
    ) -> None:
        self._truth, self._table, self._positive, self._direction = truth, table, positive, direction
        self._of_truth = [Profile(truth, at) for at in range(len(truth.columns))]
        columns = self._of_truth if table is truth else [Profile(table, at) for at in range(len(table.columns))]
        self._free = _without(columns, used)
        self._labels = _without(self._of_truth, used)
        self.notes: list[str] = []  # on the guess, for when it is taken

    def readings(self, label: str | None, typed: Reading, several: bool) -> list[Reading]:
        """`typed` are the predictions that were named. With `several`, each column of predictions is a model."""
        names = [name for each in typed.values() for name in each]
        free = _without(self._free, names)
        given = [one for one in self._of_truth if one.name == label]
        labels = given or self._label_columns(names if self._table is self._truth else [], typed)
        found: list[Reading] = []
        for column in labels:
            others = [one for one in free if one is not column]
            options = self._beside(column, others, typed) if typed else self._predictions(column, others, several)
            plausible = given or column.role or len(column.classes) <= 10 or len(labels) == 1  # beside one score
            for each in options:
                if len(found) <= MOST_READINGS and (plausible or "predicted" in each or _by_class(column, others)):
                    reading = {"label": [column.name], **each}
                    found += [*({**reading, **more} for more in self._weights(column, others, each)), reading]
        if not found:
            role, table = ("score", self._table) if labels and not typed else ("label", self._truth)
            elsewhere = f", or the file that has them with {option('truth')}" if role == "label" else ""
            raise InputError(
                f"No column of {table.name} looks like {role}s. It has {listing(table.columns, 12)}. "
                f"Name one with {option(role)}{elsewhere}."
            )
        return found

    def doubts(self, label: str, chosen: Reading, weighted: bool, alone: bool) -> Iterator[str]:
        """Notes on the columns that speak against a reading. `alone` is for a command that takes one model."""
        names = [name for each in chosen.values() for name in each]
        column = self._of_truth[self._truth.position(label)]
        others = [one for one in _without(self._free, names) if one is not column]
        scores = [one for one in self._free if one.name in chosen.get("score", ()) and "predicted" not in chosen]
        for score in scores if len(scores) == 1 or len(column.classes) <= 2 else ():
            if calls := _called(score, column, others):
                fix = f"add {option('predicted', calls[0].name)}" if alone and score.within(0, 1) else None
                yield (
                    f"If {score.name!r} is the probability of the class in {calls[0].name!r}, these figures are "
                    f"wrong: {fix or 'use that of the positive class instead'}."
                )
            elif len(scores) == 1 and hint(score.name) == "score" and not score.listed:
                hard = [one for one in _hard(others) if len(one.classes) > 1]
                if hard and all(high_class(score.ranges(one)) is None for one in hard):
                    yield (
                        f"No threshold on {score.name!r} gives the classes in {hard[0].name!r}. "
                        "Is it the score of the positive class?"
                    )
        for each in () if weighted else self._weights(column, others, chosen):
            ((flag, (name,)),) = each.items()
            flag = "sample_weight" if flag == "weight" else flag
            yield f"Each row counts once. If {name!r} says how much it should, add {option(flag, name)}."

    def _label_columns(self, taken: Sequence[str], typed: Reading) -> list[Profile]:
        columns = [one for one in _without(self._labels, taken) if one.role in ("label", None)]
        named = [one for one in columns if one.role and not one.fractional]
        found = named or [one for one in columns if one.repeats and not one.fractional and not one.idle]
        if len(found) != 1 or self._table is not self._truth:
            return sorted(found, key=lambda one: len(one.classes))
        # A column that follows from the score may be a prediction, even if it is called `Label`.
        label, scores = found[0], [one for one in self._free if one.name in typed.get("score", ())]
        scores = scores or [one for one in self._free if one.role == "score"]
        if not scores and "predicted" not in typed:
            scores = [one for one in self._free if one.fractional and one is not label]
        exact = any(high_class(one.ranges(label)) for one in scores) or _is_top_class(label, self._free)
        if exact and len(label.cells) > FEW_ROWS:
            self.notes.append(f"{label.name!r} follows from the scores. Is it the model's own call, and not the truth?")
        rivals = [one for one in columns if one is not label and hint(one.name) != "predicted"]
        if not exact:  # but the score may be the probability of that prediction
            scores = [one for one in scores if not _hard(self._free) and one.like_confidence(label)]
            rivals = [one for one in rivals if any(_called(score, one, [label]) for score in scores)]
        rivals = [one for one in rivals if one.is_like(label)]
        return [*rivals, label]

    def _predictions(self, label: Profile, others: list[Profile], several: bool) -> list[Reading]:
        scores = [one for one in others if one.role == "score" or (one.role == "predicted" and one.fractional)]
        hard = _hard(others)
        if len(scores) == 1 and not several:
            return self._beside(label, others, _named("score", scores), guessed=True)
        unnamed = [one for one in others if one.role in (None, "label") and not one.idle and not _weighs(one.name)]
        twins = [one for one in unnamed if one.shares_classes(label) or (one.is_like(label) and one.goes_with(label))]
        measures = [one for one in unnamed if one.numbers and one not in twins and "id" not in words(one.name)]
        measures = [one for one in measures if one.fractional or len(one.classes) >= min(len(label.classes), 3)]
        if several:
            return self._rivals(label, [one for one in others if one in scores or one in measures], hard + twins)
        if not scores and len(hard) == 1:
            own = [one for one in measures if one.fractional and self._explains(one, hard[0])]
            taken = len(own) == 1 and not _is_tabulated([label, *hard])  # four counts may fall into line by chance
            return [_named("score", own)] if taken else [_named("predicted", hard)]
        if not scores and not hard:
            scores, hard = measures, twins
            if len(scores) == 1 and not hard:
                return self._beside(label, others, _named("score", scores), guessed=True)
        by_class: list[Reading] = [{"score": names} for names, _ in _by_class(label, measures)]
        return (by_class or [_named("score", [one]) for one in scores]) + [_named("predicted", [one]) for one in hard]

    def _rivals(self, label: Profile, numbers: list[Profile], hard: list[Profile]) -> list[Reading]:
        """The columns of probabilities; those and all other fractions; or the predicted classes."""
        calls = [one for one in hard if hint(one.name) == "predicted"]
        usable = [one for one in numbers if not _called(one, label, calls)]
        shares = [one for one in usable if one.role or one.within(0, 1)]
        wider = [one for one in usable if one in shares or one.fractional]
        scores = [usable] if len(shares) < 2 else [shares] if wider == shares else [wider, shares]
        groups = [*(("score", each) for each in scores), ("predicted", hard)]
        enough = min(max(len(columns) for _, columns in groups), 2) or 1
        if len(scores[0]) >= enough and (left := [one.name for one in numbers if one not in scores[0]]):
            self.notes.append(f"Left out {listing(left)}. To choose the models, name each with {option('score')}.")
        return [_named(flag, columns) for flag, columns in groups if len(columns) >= enough]

    def _beside(self, label: Profile, others: list[Profile], chosen: Reading, guessed: bool = False) -> list[Reading]:
        """One score, and the other readings that its name and the predicted classes beside it call for."""
        score = next((one for one in self._free if [one.name] == list(chosen.get("score", ()))), None)
        if score is None or score.listed or "predicted" in chosen:
            return [chosen]
        calls, lower = _called(score, label, others), {**chosen, "direction": ["lower"]}
        found: list[Reading] = [{"predicted": [one.name], **(chosen if score.within(0, 1) else {})} for one in calls]
        sure = [one for one in calls if score.role and one.role and len(one.classes) > 1 and score.within(0, 1)]
        if sure and not self._direction:
            return [*found, _named("predicted", sure[:1])]
        for one in _hard(others) if guessed and not calls else ():
            if len(one.classes) > 1 and not self._explains(score, one):
                turned = high_class(score.ranges(one)) and self._direction != "lower"
                found.append(lower if turned else _named("predicted", [one]))
        if guessed and not (found or self._direction) and self._names_negative(score, label):
            found.append(lower)
        return [*found, chosen]

    def _positive_among(self, column: Profile) -> str | None:
        implied = implied_classes(sorted(column.classes)) if column.classes else None
        positive = self._positive or (implied and implied.positive)
        return spelling(positive) if positive else None

    def _names_negative(self, score: Profile, label: Profile) -> bool:
        """As `prob_ham` does where spam is positive."""
        named = [one for one in label.classes if words(one) and words(one) <= words(score.name)]
        of_class = named and len(label.classes) == 2 and (hint(score.name) or fold(score.name) in label.classes)
        return bool(of_class) and self._positive_among(label) not in (None, spelling(max(named, key=len)))

    def _explains(self, score: Profile, predicted: Profile) -> bool:
        """Whether a threshold on the score, in the direction asked for, gives the predicted classes."""
        if (high := high_class(score.ranges(predicted))) is None:
            return False
        positive = self._positive_among(predicted)
        return not positive or (positive == spelling(high)) != (self._direction == "lower")

    def _weights(self, label: Profile, others: list[Profile], reading: Reading) -> Iterator[Reading]:
        """Columns that are named as counts or weights, or numbers beside each combination of the others."""
        names = [name for each in reading.values() for name in each]
        others = _without(others + ([] if self._table is self._truth else _without(self._labels, [label.name])), names)
        keys = [label, *(one for one in self._free if one.name in names)]
        small = self._table is self._truth and len(keys) > 1 and len(others) < 10 and label.whole
        for one in others:
            flag = _weighs(one.name)
            if small and not (flag or one.role or one.idle or one.classes <= label.classes):
                more = [key for key in self._of_truth if key is not one and key not in keys and key.repeats]
                if any(_is_tabulated(keys + each) for each in ([], [key for key in more if not key.fractional])):
                    flag = "counts"
            if flag and one.within(0, math.inf) and one.classes != {"1"}:
                # 1,095 has thousands, and so has any other number that `roughly` leaves infinite.
                whole = (n.is_integer() or math.isinf(n) or re.match(AMBIGUOUS, c) for c, n in one.numbers.items())
                yield {flag if all(whole) else "weight": [one.name]}


def note_doubts(table: Table, roles: Mapping[str, str]) -> tuple[str, ...]:
    """For Python, where every column is named. The first that is read as labels holds the truth."""
    labels, scores, others = (
        [table.find(key) for key in roles if roles[key] == role] for role in ("label", "score", "text")
    )
    if ON_COMMAND_LINE.get() or not labels or bool(labels[1:]) == bool(scores):
        return ()
    chosen = {"score": scores} if scores else {"predicted": labels[1:]}
    return (*Guesser(table, table, others).doubts(labels[0], chosen, "number" in roles.values(), alone=False),)


def _hard(columns: Sequence[Profile]) -> list[Profile]:
    return [one for one in columns if one.role == "predicted" and not one.fractional]


def _called(score: Profile, label: Profile, others: Sequence[Profile]) -> list[Profile]:
    """The predicted classes whose probability the score may be. Many scores lie from 50 to 100, so that needs more."""
    calls = _hard(others)
    if not calls and score.within(0.5 / max(len(label.classes), 2), 100):  # which spares a look at the other columns
        calls = [one for one in others if one.is_like(label) and (score.within(0, 1) or one.goes_with(label))]
    return [one for one in calls if score.like_confidence(one)]


def _is_tabulated(keys: Sequence[Profile]) -> bool:
    """Whether no combination comes twice, though many of those that could occur do."""
    rows, sizes = list(zip(*(one.cells for one in keys))), [len(one.classes) for one in keys]
    return len(set(rows)) == len(rows) >= max(math.prod(sizes) / 4, min(1.4 * max(sizes), max(sizes) + 10), 3)


def _weighs(name: str) -> str | None:
    rest = words(name) - {"of", "row", "rows", "sample", "samples", "case", "cases", "obs"}
    if rest in ({"n"}, {"num"}, {"count"}, {"counts"}, {"cnt"}, {"freq"}, {"frequency"}):
        return "counts"
    return "weight" if fold(name) == "w" or words(name) & {"weight", "weights", "wt"} else None


def _by_class(label: Profile, columns: list[Profile]) -> list[tuple[list[str], dict[str, Profile]]]:
    """A score for each of three classes or more, in columns such as `p_cat`: what to type, and each class's column."""
    names = {one.name.casefold(): one for one in columns}
    last = max(label.classes, default="")
    starts = [names[name].name[: -len(last)] for name in names if len(label.classes) > 2 and name.endswith(last)]
    return [
        (
            [start + "*"] if start else [names[name].name for name in names if name in label.classes],
            {each: names[start.casefold() + each] for each in label.classes},
        )
        for start in starts
        if all(start.casefold() + each in names for each in label.classes)
    ]


def _is_top_class(label: Profile, columns: list[Profile]) -> bool:
    """Whether each row's label is the class that scores highest."""

    def is_top(row: int, scores: dict[str, Profile]) -> bool:
        found = {each: one.numbers.get(one.cells[row], math.nan) for each, one in scores.items()}
        return not label.cells[row] or found[label.cells[row]] == max(found.values())

    tables = [scores for _, scores in _by_class(label, columns) if any(one.fractional for one in scores.values())]
    return any(all(is_top(row, scores) for row in range(len(label.cells))) for scores in tables)


def _named(flag: str, columns: Sequence[Profile]) -> Reading:
    return {flag: [one.name for one in columns]}


def _without(columns: Sequence[Profile], names: Sequence[str]) -> list[Profile]:
    taken, patterns = set(map(fold, names)), [pattern(name) for name in names if "*" in name]
    return [one for one in columns if fold(one.name) not in taken and not any(p.fullmatch(one.name) for p in patterns)]
