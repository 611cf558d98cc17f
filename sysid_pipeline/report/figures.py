"""Pictures that stand alone as PNG files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sysid_pipeline.artifacts.summary import Summary
from sysid_pipeline.model.recording import POSES, SETTINGS, Recording
from sysid_pipeline.support.storage import replacing

_MOST_POINTS = 4000


def _panels(count: int, height: float, shared_x: bool) -> tuple[Any, Any]:
    from matplotlib import rcParams
    from matplotlib.figure import Figure

    rcParams["text.parse_math"] = False  # a joint's name may hold a dollar sign
    figure = Figure(figsize=(11, 0.6 + height * max(count, 1)), layout="constrained")
    return figure, figure.subplots(max(count, 1), sharex=shared_x, squeeze=False)[:, 0]


def _save(figure: Any, path: Path) -> None:
    with replacing(path) as scratch:
        figure.savefig(scratch, format="png", dpi=110)


def draw_signals(path: Path, recording: Recording) -> None:
    """A panel for each quantity, with commands dashed."""
    quantities = list(
        dict.fromkeys(name.removesuffix("_command") for name in recording.channels if name not in SETTINGS)
    )
    figure, panels = _panels(len(quantities), 3, shared_x=True)
    for panel, quantity in zip(panels, quantities):
        channels = [name for name in (quantity, f"{quantity}_command") if name in recording.channels]
        for channel in channels:
            signal = recording.channels[channel]
            for index in np.flatnonzero(signal.present):
                time, values = (part[:: 1 + len(part) // _MOST_POINTS] for part in signal.column(int(index)))
                label = POSES.get(channel, recording.joints)[index] if channel == channels[0] else None
                panel.plot(
                    time,
                    values,
                    "-" if channel == channels[0] else "--",
                    color=f"C{index % 10}",
                    linewidth=0.9,
                    label=label,
                )
        panel.set_ylabel(f"{' and '.join(channels)}, SI units")
    panels[0].set_title(recording.name)
    panels[-1].set_xlabel("time, s")
    figure.legend(
        *panels[0].get_legend_handles_labels(),
        loc="outside right upper",
        fontsize="x-small",
        ncols=1 + len(recording.joints) // 24,
    )
    _save(figure, path)


def draw_spread(path: Path, summaries: Sequence[Summary]) -> None:
    """Each parameter's value and interval in every job of a sweep. The first summary is the best."""
    families = list(dict.fromkeys(family for summary in summaries for family in summary["parameters"]))
    figure, panels = _panels(len(families), 3, shared_x=False)
    panels[0].set_title(
        "Accepted jobs from best (orange) to worst, with 95% intervals" if summaries else "No job was accepted"
    )
    for panel, family in zip(panels, families):
        keys = list(dict.fromkeys(key for summary in summaries for key in summary["parameters"].get(family, {})))
        for rank, summary in enumerate(summaries):
            entries = summary["parameters"].get(family, {})
            colour = "C0" if rank else "C1"
            places = [keys.index(key) + 0.6 * ((rank + 0.5) / len(summaries) - 0.5) for key in entries]
            low, value, high = (
                np.array([entry[name] for entry in entries.values()], dtype=float) for name in ("low", "value", "high")
            )
            panel.vlines(places, low, high, color=colour, linewidth=0.8)
            panel.plot(places, value, "o", color=colour, markersize=4)
        panel.set_xticks(range(len(keys)), keys, rotation=30, ha="right", fontsize="small")
        panel.set_ylabel(family)
    _save(figure, path)
