"""Domain-randomisation ranges: as wide as the uncertainty, and as wide as the bounds where the data said nothing."""

from pathlib import Path

import yaml

from sysid_pipeline.artifacts.analysis import Estimate
from sysid_pipeline.assets.exports.result import Result
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.storage import FORMAT, write_json, write_text

SUPPORTS = None
_UNDETERMINED = ("coupled", "no_effect")


def _range(entry: Estimate) -> Json:
    (lower, upper), value = entry["bounds"], entry["value"]
    if entry["verdict"] in _UNDETERMINED or value is None:
        low, high, basis = lower, upper, "bounds"
    else:
        reach = max(value - entry["low"], entry["high"] - value)
        low = max(value - reach, lower)
        high = min(value + reach, upper)
        basis = "interval"
    return {
        "value": value,
        "low": low,
        "high": high,
        "unit": entry["unit"],
        "verdict": entry["verdict"],
        "basis": basis,
    }


def write(result: Result, path: Path) -> list[str]:
    """JSON for a name that ends in .json, otherwise YAML."""
    ranges = {
        family: {key: _range(entry) for key, entry in entries.items()} for family, entries in result.parameters.items()
    }
    lost = ["correlations between parameters: drawing each on its own is wider than the truth"]
    content = {"provenance": result.header, "not_represented": lost, "parameters": ranges}
    if path.suffix == ".json":
        write_json(path, content)
    else:
        write_text(path, yaml.safe_dump({"format": FORMAT} | content, sort_keys=False, allow_unicode=True, width=200))
    return lost
