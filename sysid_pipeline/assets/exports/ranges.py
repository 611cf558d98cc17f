"""Domain-randomisation ranges and joint samples."""

from pathlib import Path

import yaml

from sysid_pipeline.assets.exports.result import DynamicResult
from sysid_pipeline.support.storage import FORMAT, plain, write_json, write_text

SUPPORTS = None
KEEPS = ("gearing", "loops")


def write(result: DynamicResult, path: Path) -> list[str]:
    """JSON for a name that ends in .json, otherwise YAML."""
    found, verified = result.drawn().record, result.drawn().record["verified"]
    lost = list(result.drawn().warnings)
    if verified:
        share = verified["share_within_if_drawn_apart"]
        lost.append(f"correlations, in the ranges: drawn apart, {share:.0%} of robots replay the logs; use `samples`")
    content = plain({"provenance": result.header, "not_represented": lost, **found})
    if path.suffix == ".json":
        write_json(path, content)
    else:
        text = yaml.safe_dump(
            {"format": FORMAT} | content, sort_keys=False, allow_unicode=True, width=200, default_flow_style=None
        )
        write_text(path, text)
    return lost
