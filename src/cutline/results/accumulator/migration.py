"""The pickles of 0.1.0 have no format number, and name classes of modules that are gone. This module stands in."""

import sys
from collections import namedtuple
from types import SimpleNamespace
from typing import Any

# A pickle names the Accumulator before its contents, so these are in place by the time that it asks for them.
sys.modules["cutline.results.ledgers"] = sys.modules["cutline.counting.pile"] = sys.modules[__name__]


class Pile(SimpleNamespace): ...


class ScoreLedger(SimpleNamespace):
    kind = "binary"


class PredictionLedger(SimpleNamespace):
    kind = "confusion"


class TableLedger(SimpleNamespace):
    kind = "multiclass"


Settings = namedtuple("Settings", "labels logits pos_label direction")
Batch = namedtuple("Batch", "codes values counts sample_weight squares")


def as_format_1(old: dict[str, Any]) -> dict[str, Any]:
    state = None
    if ledger := old["_ledger"]:
        (batch,) = ledger.pile.batches
        state = {
            "kind": ledger.kind,
            "classes": list(ledger.codes),
            "orders": [ledger.ranked] if ledger.ranked else [],
            "from_file": False,
            "score_types": sorted(ledger.types.names),
            "huge_scores": ledger.types.huge,
            "columns": batch._asdict(),
            "headers": getattr(ledger, "headers", None),
        }
    options = old["_settings"]._asdict() | {"missing": old["_missing"]}
    return {"format": 1, "options": options, "rows": old["rows"], "dropped": old["dropped"], "state": state}
