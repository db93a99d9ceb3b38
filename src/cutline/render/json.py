"""Strict JSON: an undefined value is null, and an infinite one is "inf" or "-inf"."""

import json
import math
from collections.abc import Mapping
from typing import Any


def dumps(fields: Mapping[str, Any]) -> str:
    return json.dumps(_strict(fields), indent=2, allow_nan=False)


def _strict(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(float(value))
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {str(key): _strict(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(each) for each in value]
    if hasattr(value, "to_dict"):
        return _strict(value.to_dict())
    return _strict(value.tolist()) if hasattr(value, "tolist") else str(value)
