"""What dvc.lock says of runs/. Git switches that file with the branch, and leaves runs/ as it was."""

import re
from functools import reduce
from operator import getitem
from pathlib import Path

import yaml

from sysid_pipeline.campaign.config.params import read_stamp
from sysid_pipeline.campaign.history.records import SUMMARY
from sysid_pipeline.campaign.history.store import md5_of
from sysid_pipeline.support.errors import InputError

_SUMMARY_ENTRY = re.compile(rf"path: {re.escape(SUMMARY)}\s(.*?)(?:path: |\Z)", re.DOTALL)
_REPORT_STAGE = re.compile(r"^  report:\s*\n(?:    .*\n)*", re.MULTILINE)
# With no inputs noted, DVC makes the report again.
_BARE_REPORT_STAGE = f"""\
  report:
    cmd: python stages/report.py
    outs:
    - path: {SUMMARY}
      hash: md5
      md5: '{{md5}}'
"""


def locked_summaries(root: Path) -> list[str]:
    """The MD5 of the summary that DVC last made or restored. A merge conflict has one from each side."""
    return _summaries_in((root / "dvc.lock").read_text("utf-8", "replace") if (root / "dvc.lock").is_file() else "")


def _summaries_in(text: str) -> list[str]:
    return [md5 for entry in _SUMMARY_ENTRY.findall(text) for md5 in re.findall(r"md5: '?([0-9a-f]{32})", entry)]


def naming_summary(text: str, md5: str) -> str:
    """The text of a run's dvc.lock, made to name that run's summary.

    A plain `dvc repro` notes the last stage only after the run was kept, so its entry is still the run before's.
    """
    if md5 in _summaries_in(text):
        return text
    return _REPORT_STAGE.sub("", text) + _BARE_REPORT_STAGE.format(md5=md5)


def is_one_whole_run(root: Path, *, reporting: bool = False) -> bool:
    """Whether the files in runs/ are what every stage made from params.yaml as it is now.

    If `reporting`, the last stage has yet to be noted, and is left out.
    """
    try:
        params = read_stamp(root)
        stages = yaml.load((root / "dvc.lock").read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))["stages"]
        if reporting:
            stages.pop("report", None)
        planned = {"", *params["plan"]["recordings"], *params["plan"]["phases"]}
        digests: dict[str, str] = {}
        for name, stage in stages.items():
            if name.partition("@")[2] not in planned:
                continue
            for key, value in stage.get("params", {}).get("params.yaml", {}).items():
                if reduce(getitem, key.split("."), params) != value:
                    return False
            for entry in (*stage.get("deps", ()), *stage.get("outs", ())):
                if digests.setdefault(entry["path"], entry["md5"]) != entry["md5"]:
                    return False
        outputs = [entry["path"] for stage in stages.values() for entry in stage.get("outs", ())]
        files = [name for name in outputs if name in digests and not digests[name].endswith(".dir")]
        return (reporting or SUMMARY in files) and all(md5_of(root / name) == digests[name] for name in files)
    except (InputError, OSError, yaml.YAMLError, KeyError, TypeError, AttributeError):
        return False
