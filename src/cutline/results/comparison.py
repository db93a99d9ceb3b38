"""Which of several models, or groups, is best, and whether its lead is more than chance."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from cutline import formatting
from cutline.errors import ON_COMMAND_LINE, InputError, listing, option, plural
from cutline.intervals.convention import CONVENTION, Family, reporting
from cutline.intervals.differences import NEWCOMBE, WALD, Rivals
from cutline.intervals.interval import Estimate
from cutline.objects import lazy
from cutline.render.model import (
    Fact,
    Grid,
    Headline,
    Pictures,
    Report,
    Section,
    Statistic,
    as_count,
    value_and_bounds,
)
from cutline.render.series import MOST_INTERVALS, Forest, Lineup, Series
from cutline.render.view import View
from cutline.render.wording import TESTS
from cutline.results.counts import keyed
from cutline.results.evaluation import Evaluation
from cutline.results.markers import Marker, Markers, Tests, cut_text
from cutline.results.pairs import Pair, each_pair, pairs_grid
from cutline.results.point import point_at
from cutline.results.result import Fields, Metrics, Result, attributes, listed
from cutline.results.table import ResultTable
from cutline.stats.count_metric import CountMetric
from cutline.stats.keys import Averaged, MetricLike
from cutline.stats.metric import Metric
from cutline.stats.precision_recall import AREAS
from cutline.stats.ranking import RankingMetric

if TYPE_CHECKING:
    from cutline.results.result import Drawn

MOST_COMPARED = 100  # the pairs grow with the square
MOST_ON_A_SCREEN = 8
MOST_IN_A_TITLE = 5
REVERSED = "it ranks the rows worse than chance, so its direction may be the other one."
TERMS = [
    ("p", "How often a difference this large would appear by chance, if there were none."),
    ("Adjusted p", "The same, allowing for the number of pairs that were tested."),
]


def check_count(rivals: int, nouns: str) -> None:
    if not 2 <= rivals <= MOST_COMPARED:
        raise InputError(f"a comparison takes from 2 to {MOST_COMPARED} {nouns}, not {rivals:,}.")


def for_each(given: Any, names: Collection[Any], what: str) -> list[Any]:
    if not isinstance(given, Mapping):
        return [given] * len(names)
    if unset := [name for name in names if name not in given]:
        raise InputError(f"{option(what)} has no entry for {listing(unset)}.")
    return [given[name] for name in names]


class Comparison(Result):
    """Each model's estimate, the `ranking` from best to worst, and the test of each pair, the better one first."""

    models: dict[Any, Any]  # the result of each, such as its `Evaluation`
    metric: Metric
    estimates: dict[Any, Estimate]
    ranking: list[Any]
    pairs: list[Pair]
    method: str
    level: float
    noun: str  # what is compared: "model" or "group"
    notes: list[str]
    alone: dict[Any, tuple[Any, Estimate]]  # where models lack different rows: each one's result on all of its own
    maybe_reversed: list[Any]  # those that rank worse than chance, and whose direction was not given
    _at: dict[Any, object]  # each one's cut, if it has one
    _details: Sequence[str] = ()
    _intervals: Family
    _shared: Fields  # what all have in common

    def __init__(
        self,
        models: dict[Any, Any],
        metric: Metric,
        rivals: Rivals,
        notes: list[str],
        noun: str,
        at: Sequence[object] = (),
        shared: Fields | None = None,
        alone: dict[Any, tuple[Any, Estimate]] | None = None,
        maybe_reversed: Sequence[Any] = (),
    ) -> None:
        names, values = list(models), [measure.value for measure in rivals.measures]
        order = sorted(range(len(names)), key=lambda place: (math.isnan(values[place]), -metric.merit(values[place])))
        whys = [REVERSED if name in maybe_reversed else rivals.why_untested(place) for place, name in enumerate(names)]
        pairs, of_pairs, details = each_pair(rivals, names, order, whys)
        notes = notes + of_pairs
        vars(self).update(models=models, metric=metric, ranking=[names[place] for place in order], pairs=pairs)
        vars(self).update(estimates={name: rivals.estimate(place) for place, name in enumerate(names)})
        vars(self).update(method=rivals.method, level=rivals.level, notes=notes, noun=noun, _shared=shared or {})
        vars(self).update(_at=dict(zip(names, at)), alone=alone or {}, maybe_reversed=[*maybe_reversed])
        vars(self).update(_intervals=CONVENTION.get().intervals, _details=details)

    def pair(self, a: object, b: object) -> Pair:
        """`a` minus `b`."""
        for pair in self.pairs:
            if (a, b) in ((pair.a, pair.b), (pair.b, pair.a)):
                return pair if pair.a == a else pair.reversed()
        raise InputError(f"name two different {self.noun}s of {listing(list(self.models))}, not {a!r} and {b!r}.")

    @lazy
    def verdict(self) -> str:
        """Whether the leader's lead is more than chance, by the adjusted p-values at 1 - `level`."""
        leader, title = self.ranking[0], self.metric.title
        if self.maybe_reversed:
            given = (
                f"{option('direction')} once for each" if ON_COMMAND_LINE.get() else "direction={name: 'lower', ...}"
            )
            which = listing(self.maybe_reversed)
            return f"No verdict: lower scores of {which} may mean positive. Say which do, with {given}."
        rivals = self.pairs[: len(self.ranking) - 1]
        if not (tested := [pair for pair in rivals if pair.p_adjusted == pair.p_adjusted]):
            return f"{title} cannot be compared on these rows."
        beaten = [pair.b for pair in tested if pair.p_adjusted < 1 - self.level]
        level_with = [pair.b for pair in tested if not pair.value]
        close = [pair.b for pair in tested if pair.value and pair.b not in beaten]
        untested = [pair.b for pair in rivals if pair.p_adjusted != pair.p_adjusted]
        ahead = "is higher than" if self.metric.best is None else "is better than"
        sentences = []
        if self.metric.ideal is not None:  # two values on either side of it may differ, and be equally far off
            ahead, sentences = "differs from", [f"The nearest to {self.metric.ideal:g} ranks first."]
        if level_with:
            sentences.append(f"{listing([leader, *level_with])} are level on {title}.")
        if beaten:
            sentences.append(f"{leader!r} {ahead} {listing(beaten)} on {title}, by more than chance explains.")
        if close:
            lead = "Its lead" if beaten else f"{leader!r} ranks first on {title}, but its lead"
            sentences.append(f"{lead} over {listing(close)} could be chance: these rows cannot tell them apart.")
        if untested:
            sentences.append(f"It could not be tested against {listing(untested)}.")
        return " ".join(sentences)

    def markers(self, at: object = None) -> Markers:
        """The table for a paper: each one's direction, rows, AUC, cut and figures at that cut, and then the tests.

        `at` is a cut for all, or one for each name. By default it is that of the comparison, or else Youden's.
        """
        if not self.of_markers:
            raise InputError("the table of markers needs one column of scores for each, both classes, and no folds.")
        cuts = self._at if at is None else dict(zip(self.models, for_each(at, self.models, "at")))
        with reporting(self.level, self._intervals):
            rows = [self._marker(name, cuts.get(name)) for name in self.models]
        grid = pairs_grid(self.pairs, len(self.pairs) > 1, f"Difference in {self.metric.title}", self._for_a_paper())
        about = self.verdict, self._subject, self._details
        tests = Tests(grid, [*self._pair_statistics()], self.procedure, self.notes, *about)
        return Markers(rows, tests, self.noun, self.level, bool(self.alone))

    def _for_a_paper(self) -> str:
        """What was tested, on which rows and how; with the values tested, where no column of the markers has them."""
        title, how = self.metric.title, "paired" if self.noun == "model" else "unpaired"
        said = [f"The tests use {self._common_rows} that every marker has."] if self.alone else []
        if self.alone or self.metric.name != "auc":
            values = ", ".join(map(self._tested_value, self.models))
            said.append(f"They compare {title} on those rows" if self.alone else f"The tests compare {title}")
            said[-1] += f": {values}."
        test = TESTS[self.method if how == "paired" or self.method == WALD else NEWCOMBE]  # groups: no paired rows
        said.append(f"The {how} differences in {title} were tested {test}.")
        return " ".join(said) + self._adjustment

    def _tested_value(self, name: object) -> str:
        said = f"{formatting.value(self.estimates[name])} for {name}"
        if not isinstance(self.metric, CountMetric):
            return said
        at = self.metric.default_threshold if self._at[name] is None else self._at[name]
        return f"{said} at {cut_text(point_at(self.models[name], at))}"

    def _marker(self, name: object, at: object) -> Marker:
        ev = self.alone[name][0] if self.alone else self.models[name]
        auc = self.estimates[name] if self.metric.name == "auc" and not self.alone else ev.estimate("auc")
        return Marker.at(name, auc, ev.best_threshold("youden") if at is None else point_at(ev, at))

    # What it reports

    @property
    def procedure(self) -> list[str]:
        said = ["The tests were paired." if self.noun == "model" else f"The tests were between {self.noun}s, unpaired."]
        if self.alone:
            said.append("They used the rows that all models have; each model is also described on all of its own rows.")
        if (tested := sum(pair.p_value == pair.p_value for pair in self.pairs)) > 1:
            said.append(
                f"P-values were adjusted for {tested:,} pairs by Holm's method (Holm 1979); intervals were not."
            )
        return said

    @property
    def of_markers(self) -> bool:
        """Whether `markers` has a table to give."""
        return self._scored and all(model.positives and model.negatives for model in self.models.values())

    @property
    def _common_rows(self) -> str:
        """`the 269 rows`. With several labels a row, the models may lack only some labels of it."""
        rows = self._shared["rows"]
        return f"the {plural(rows, 'row')}" if any(own.rows > rows for own, _ in self.alone.values()) else "the labels"

    @property
    def _subject(self) -> str:
        if len(self.models) <= MOST_IN_A_TITLE:
            return " vs ".join(map(str, self.models))
        return f"{self.ranking[0]} vs {plural(len(self.models) - 1, f'other {self.noun}')}"

    @property
    def _adjustment(self) -> str:
        return f" Holm's adjustment allows for testing {len(self.pairs):,} pairs." * (len(self.pairs) > 1)

    @property
    def _scored(self) -> bool:
        return all(isinstance(model, Evaluation) for model in self.models.values())

    @property
    def _shown_pairs(self) -> list[Pair]:
        """For the table and the plot alike: every pair of up to five, or else the best against the next ones."""
        few = len(self.pairs) <= MOST_INTERVALS // 2
        return self.pairs if few else self.pairs[: min(MOST_INTERVALS, len(self.ranking) - 1)]

    def plot(self, kind: str | None = None, *, cut: object = None, **options: Any) -> "Drawn":
        """An overview, the curves together in one plot such as `"roc"`, or with `"intervals"` the differences."""
        from cutline.render.plots.canvas import subtitle
        from cutline.render.plots.figures import plot_several

        def lineup() -> Lineup:
            everybody = plural(len(self.models), self.noun)
            cuts = for_each(cut, self.ranking, "cut")

            def series(place: int) -> Series:
                one = self.models[name := self.ranking[place]].series(cuts[place])
                one.known[self.metric] = self.estimates[name]
                return one

            return Lineup(self.ranking, series, everybody)

        def forest() -> Forest:
            pairs = self._shown_pairs
            axis = f"Difference in {self.metric.title}, with {formatting.percent(self.level)} interval"
            p = "Adjusted p" if len(self.pairs) > 1 else "p", [formatting.p_value(pair.p_adjusted) for pair in pairs]
            return Forest("Differences", [(pair.a, pair.b) for pair in pairs], pairs, axis, 0, [p])

        with reporting(self.level, self._intervals):
            drawn = plot_several(kind, lineup if self._scored else None, forest, **options)
        if self.alone:  # the table of markers, which may stand beside it, has each on its own rows
            subtitle(drawn, f"On {self._common_rows} common to all")
        return drawn

    def table(self, metrics: Metrics = None, level: float | None = None) -> ResultTable:
        """Each model's estimate and each pair's test, at the comparison's level; or other `metrics` of each model."""
        if metrics is None and level not in (None, self.level):
            raise InputError(f"these models were compared at the level {self.level}. Pass level={level} to compare.")
        return super().table(metrics, self.level if level is None else level)

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        key, title = self.metric.name, self.metric.title
        for name in self.ranking:
            if metrics:
                own = self._of_model(name, metrics)
                yield from (one._replace(names={self.noun: name} | one.names) for one in own)
            else:
                yield Statistic.known({self.noun: name}, key, title, self.estimates[name])
        for name, (result, estimate) in () if metrics else self.alone.items():
            yield Statistic.known({self.noun: name}, f"{key}_on_own_rows", f"{title} on its own rows", estimate)
            yield Statistic(
                {self.noun: name}, "own_rows", "Its own rows", partial(getattr, result, "rows"), write=formatting.count
            )
        yield from () if metrics else self._pair_statistics()

    def _pair_statistics(self) -> Iterator[Statistic]:
        key, title = self.metric.name, self.metric.title
        for pair in self.pairs:
            names = {self.noun: pair.a, "against": pair.b}
            yield Statistic.known(names, f"{key}_difference", f"Difference in {title}", pair.estimate)
            yield Statistic.known(names, "p_value", "p", pair.p_value)._replace(write=formatting.p_value)
            yield Statistic.known(names, "p_adjusted", "Adjusted p", pair.p_adjusted)._replace(write=formatting.p_value)

    def _of_model(self, name: object, metrics: Sequence[MetricLike]) -> Iterator[Statistic]:
        model, at = self.alone[name][0] if self.alone else self.models[name], self._at.get(name)
        for metric in keyed(metrics, CountMetric, RankingMetric, Averaged).values() if at is not None else [metrics]:
            source = model.at(at) if isinstance(getattr(metric, "of", metric), CountMetric) else model
            yield from source.statistics(listed(metric), View())

    def fields(self, view: View) -> Fields:
        ranks = enumerate(self.ranking, 1)
        models = [{"name": name, "rank": rank, **self.estimates[name].to_dict()} for rank, name in ranks]
        for model in models if self.alone else ():
            result, estimate = self.alone[model["name"]]
            model["on_own_rows"] = {"rows": result.rows, **estimate.to_dict()}
        found = {"metric": self.metric.name, "models": models, "pairs": self.pairs}
        return self._shared | found | attributes(self, "ranking", "verdict", "notes")

    def report(self, view: View) -> Report:
        facts: list[Fact] = list(dict.fromkeys(model.fact for model in self.models.values()))
        facts = facts if len(facts) == 1 else []  # groups have no rows in common
        shown = self._shown_pairs
        if not view.page and len(self.ranking) > MOST_ON_A_SCREEN:
            shown = shown[: MOST_ON_A_SCREEN - 1]
        ranking, pairs = self._ranking_grid(view), self._pairs_grid(shown)
        report = Report("Comparison report", facts, self.notes, [], finding=self.verdict)
        report = report._replace(subject=self._subject, details=self._details)
        if not view.page:
            return report._replace(sections=[Section("", [*self._own_grids(), ranking, pairs])])
        lead, title = self.pairs[0], self.metric.title
        test = f"p {formatting.p_value(lead.p_value)}"
        test += f", adjusted {formatting.p_value(lead.p_adjusted)}" if len(self.pairs) > 1 else ""
        headlines = [Headline(f"Difference in {title}: {lead.a} − {lead.b}", lead, test)]
        headlines += [Headline(f"{title} of {name}", self.estimates[name]) for name in (lead.a, lead.b)]
        curves = Pictures({kind: partial(self.plot, kind) for kind in ("roc", "pr") if self._scored})
        sections = [
            Section("Differences", [pairs, Pictures({"differences": partial(self.plot, "intervals")})]),
            Section("Ranking", [*self._own_grids(), ranking, curves]),
        ]
        if self.of_markers:
            sections.append(Section("Each at its cut", [self.markers(view.at).grid]))
        metrics = [self.metric, *AREAS * self._scored]
        return report._replace(sections=sections, headlines=headlines, metrics=metrics, terms=TERMS)

    def _own_grids(self) -> list[Grid]:
        rows = [[str(name), as_count(one.rows), *value_and_bounds(found)] for name, (one, found) in self.alone.items()]
        header = ["On its own rows", "Rows", self.metric.title, f"{formatting.percent(self.level)} interval"]
        return [Grid(header, rows, f"The ranking and the tests use {self._common_rows} that all have.")] if rows else []

    def _ranking_grid(self, view: View) -> Grid:
        shown = self.ranking if view.page else self.ranking[:MOST_ON_A_SCREEN]
        rows = [[f"{place}. {name}", *value_and_bounds(self.estimates[name])] for place, name in enumerate(shown, 1)]
        more = f"And {len(self.ranking) - len(shown):,} more." if len(self.ranking) > len(shown) else ""
        return Grid(["Ranking", self.metric.title, f"{formatting.percent(self.level)} interval"], rows, more)

    def _pairs_grid(self, shown: Sequence[Pair]) -> Grid:
        some = f" Shown: the best against the next {len(shown)}." * (len(shown) < len(self.pairs))
        return pairs_grid(shown, len(self.pairs) > 1, "Difference", f"Method: {self.method}.{self._adjustment}{some}")
