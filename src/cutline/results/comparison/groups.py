"""One model, compared between groups of rows."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.errors import InputError
from cutline.results.comparison import Comparison, check_options, for_each, named, pairs
from cutline.results.comparison.pairs import Pair
from cutline.results.measure import Measure, measure_scores, measure_table, shared_rows
from cutline.stats.costs import Cost
from cutline.stats.counts import Counts
from cutline.stats.estimate import check_level, choose_method
from cutline.stats.influence import Ranked, class_sizes
from cutline.stats.metric import CountMetric, MetricLike, resolve
from cutline.stats.score_intervals import ROC_AREAS, default_method
from cutline.stats.significance import welch

if TYPE_CHECKING:
    from cutline.results.groups import Groups


def compare_groups(
    groups: "Groups", metric: MetricLike = "auc", *, method: str | None = None, at: Any = None, level: float = 0.95
) -> "Comparison":
    """Compare one model between groups of rows. They are independent, unless a cluster has rows in several."""
    check_level(level)
    found, members = resolve(metric), named(dict(groups.items()), None, "groups")
    check_options(found, at, None, False)
    clustered = groups._design.cluster is not None
    offered = [default_method(found, clustered), "delong"] if found in ROC_AREAS else ["newcombe"]
    method = choose_method(method, offered, found.name)
    if isinstance(found, Cost) or found is Counts.flagged:
        raise InputError(
            f"{found.name} is a total, so it grows with the size of a group. Compare a rate, such as 'error_rate' or "
            "'flagged_share'."
        )

    def measure(member: Any, threshold: Any) -> Measure:
        if isinstance(found, CountMetric):
            point = member.at(threshold)
            return measure_table(point, found, point._cell_rows() if clustered else None)
        ranked = Ranked.of(member.tally, member._cluster, "clusters") if clustered else None
        return measure_scores(member, found, ranked)  # type: ignore[arg-type]

    measures = dict(zip(members, map(measure, members.values(), for_each(at, members, "at"))))
    if clustered:
        units, places = shared_rows(groups)

    def cluster_totals(name: Any) -> Any:
        effects = np.zeros(units.rows)
        effects[places(groups.labels.index(name))] = measures[name].effects
        return units.totals(effects)

    totals = {name: cluster_totals(name) for name in members if clustered and not measures[name].interval.note}

    def test(*names: Any) -> Pair:
        one, other = intervals = measures[names[0]].interval, measures[names[1]].interval
        value, correlation = one.value - other.value, 0.0
        if reason := pairs.obstacle(names, intervals):
            return pairs.untested(names, value, level, method, reason)
        if clustered:
            a, b = (totals[name] for name in names)
            correlation = pairs.correlation(*(float((terms**2).sum()) for terms in (a, b, a - b)))
        if method != "delong":
            freedom = 2 * min(measures[name].freedom for name in names)
            return pairs.squared_and_added(names, intervals, correlation, freedom, level, method)
        pair = pairs.wald_pair(names, value, one.se**2 + other.se**2 - 2 * correlation * one.se * other.se, level)
        if pair.note:
            return pair
        sizes = [measures[name].units.size if clustered else sum(class_sizes(members[name].tally)) for name in names]
        p_value, reach = welch((one.se**2, other.se**2), sizes, pair.z, level)
        return replace(pair, low=value - reach * pair.se, high=value + reach * pair.se, p_value=p_value)

    return Comparison(members, found, measures, test, method, level, groups._design.notes, "group")
