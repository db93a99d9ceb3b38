"""What DuckDB, Dask and Spark each have to do, and the counting that is built on that."""

from contextlib import ExitStack
from typing import NamedTuple

from cutline.counting.tally import Tally
from cutline.errors import InputError
from cutline.inputs.design import Design
from cutline.inputs.gate import Direction
from cutline.inputs.slips import review_groups
from cutline.inputs.two_classes import TwoClasses
from cutline.sources.large.ranges import GroupTallies, Ranged, Ranges, lay_out
from cutline.sources.large.steps import Plan
from cutline.sources.large.survey import Request, Seen, Survey

RANGE_ROWS = 2_000_000  # of a cluster: long enough to repay a task, and some 200 MB while it is counted


class Counted(NamedTuple):
    pooled: Tally
    classes: TwoClasses
    design: Design
    groups: Seen | None
    by_group: GroupTallies | None
    request: Request


class Engine:
    """Reads the columns in `names`, which maps each part of a `Request` to one."""

    names: dict[str, str]

    def survey(self, request: Request) -> Survey:
        """Take every batch through the gate."""
        raise NotImplementedError

    def order(self, plan: Plan, survey: Survey) -> Ranges:
        """Partition the surveyed rows into ranges of (group, score), and count each range."""
        raise NotImplementedError

    def close(self) -> None:
        """Free what only `order` needs."""

    def count(self, request: Request, pos_label: object, direction: Direction) -> Counted:
        with ExitStack() as always, ExitStack() as on_error:
            always.callback(self.close)
            survey = self.survey(request._replace(named_positive=pos_label is not None))
            design, classes = survey.conclude(), survey.two_classes(pos_label)
            design.remarks += classes.remarks
            groups, by_group = survey.seen.get("group"), None
            if groups:
                design.remarks += review_groups(groups.name, groups.in_order(), design.rows)
            weighted = "sample_weight" in request.names
            plan = Plan(survey.request, direction, classes.positive, survey.score_dtype(), weighted, None)
            ranges = self.order(plan, survey)
            on_error.callback(ranges.release)
            pooled = Ranged(ranges, lay_out(ranges)[0], plan)
            if not weighted and pooled.positives + pooled.negatives != design.rows:
                raise InputError("data gave other rows when it was read again. Persist or save it first.")
            if groups:
                ranges = self.order(plan._replace(groups=groups), survey)
                on_error.callback(ranges.release)
                by_group = GroupTallies(ranges, plan)
            on_error.pop_all()
        return Counted(pooled, classes, design, groups, by_group, request)


def range_count(survey: Survey, partitions: int) -> int:
    """As many ranges as the size needs, and for small inputs enough to share among a few workers."""
    return max(-(-survey.given // RANGE_ROWS), min(partitions, 4))


def place_in(partition: int, start: int, row: int) -> str:
    return f"position {start + row} of partition {partition}"
