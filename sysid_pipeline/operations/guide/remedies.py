"""What the page can do about a finding or a piece of advice: where it points, and the edit that its fix spells out."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import yaml

from sysid_pipeline.artifacts.summary import Summary
from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.telemetry.mapping import CHANNELS

_SETTING = re.compile(r"\b((?:robot|recordings|phases|simulation)\.[\w.-]+)=(\[[\d.,\[\] ]*\]|[\w-]+)")
_MAPPING_LINE = re.compile(rf"`((?:{'|'.join((*CHANNELS, 'time', 'joints'))}): {{[^`]*}}|unit: \w+)`(?: to (\w+))?")
_PLACEHOLDER = re.compile(r"\b(NAME|HZ|LOG_NAME)\b|\.\.\.")
_LEFT_OUT = re.compile(r"Leave (\w+) out of the mapping")
_MOMENT = re.compile(r"(?:\b(?:at|from) (\d+(?:\.\d+)?)(?:, [\d., ]+)?|\b(\d+\.\d+) to \d+\.\d+) s\b")


def remedy_in(fix: str) -> Json | None:
    """A `label`, with either config `changes` or a `mapping` patch."""
    with suppress(yaml.YAMLError):  # a joint's name may not be YAML
        if left := _LEFT_OUT.match(fix):
            return {"label": f"Leave {left[1]} out", "mapping": {left[1]: None}}
        if lines := [each for each in _MAPPING_LINE.findall(fix) if not _PLACEHOLDER.search(each[0])]:
            # Several lines are one joint's sign in each channel, or else alternatives.
            lines, patch = lines if all("scale: {" in line for line, _ in lines) else lines[:1], Json()
            for line, channel in lines:
                patch |= {channel: yaml.safe_load(line)} if channel in CHANNELS else yaml.safe_load(line)
            return {"label": f"Set {lines[0][0]}{' in every channel' * (len(lines) > 1)}", "mapping": patch}
        if settings := _SETTING.findall(fix):
            return {
                "label": f"Set {'='.join(settings[0])}",
                "changes": {key: yaml.safe_load(text) for key, text in settings},
            }
    return None


def with_remedy(error: Json) -> Json:
    """An error's record, with its `remedy`."""
    return error | {"remedy": remedy_in(error["fix"])}


def located(finding: Mapping[str, Any], recordings: Sequence[str]) -> Json:
    """A finding with the `recording` and `time` that it names, if any, and its `remedy`."""
    places = re.split(r"[/,: ]+", finding["where"])
    moment = _MOMENT.search(finding["cause"])
    return dict(finding) | {
        "recording": next((name for name in places if name in recordings), None),
        "time": moment and float(moment[1] or moment[2]),
        "remedy": remedy_in(finding["fix"]),
    }


def _dotted(content: Any, prefix: str = "") -> Json:
    if not isinstance(content, dict) or not content:
        return {prefix[:-1]: content}
    return {key: each for name, part in content.items() for key, each in _dotted(part, f"{prefix}{name}.").items()}


def _wider_bounds(names: Sequence[str], summary: Summary, config: Config) -> Json:
    """Each range is doubled on the side that stopped the fit, and never across zero."""
    changes = Json()
    for family, _, key in (name.partition(".") for name in names):
        entry, phases = summary["parameters"][family][key], config.campaign[::-1]
        low, high = entry["bounds"]
        wider = (
            [low / 4 if low > 0 else 2 * low - high, high]
            if entry["value"] < (low + high) / 2
            else [low, 2 * high - low]
        )
        phase = next((name for name in phases if family in config.phases[name].parameters), phases[0])
        others = {name: each["bounds"] for name, each in summary["parameters"][family].items()}
        place = f"phases.{phase}.parameters.{family}"
        changes.setdefault(f"{place}.bounds", others)[key] = wider
        changes |= {f"{place}.scale": None, f"{place}.offset": None}
    return changes


def next_changes(summary: Summary, config: Config) -> Json | None:
    """The config changes that take a result's next step, if an edit can."""
    advice = next((each for each in summary["advice"] if each["text"] == summary.get("next")), None)
    if advice is None:
        return (remedy_in(summary.get("next", "")) or {}).get("changes")
    if advice["action"] == "widen":
        return _wider_bounds(advice["parameters"], summary, config)
    content = yaml.safe_load(advice.get("config", ""))
    if not content:
        return None
    added = [name for name in content.get("phases", ()) if name not in config.campaign]
    return _dotted(content) | ({"campaign": [*config.campaign, *added]} if added else {})
