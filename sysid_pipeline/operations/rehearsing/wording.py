"""A rehearsal's result, for people."""

from collections import Counter

from sysid_pipeline.support.arrays import Json


def rehearsal_table(result: Json) -> list[list[str]]:
    """For people, with its header first."""
    columns = {
        "survived": ("stays up for, s", 1),
        "speed": ("speed, m/s", 1),
        "tracking": ("tracking error, mrad", 1000),
        "effort": ("RMS effort, N m", 1),
    }
    columns = {key: column for key, column in columns.items() if key in result["fitted"]}

    def cell(key: str, runs: list[Json]) -> str:
        values = [columns[key][1] * figures[key] for figures in runs]
        return " to ".join(dict.fromkeys(f"{end:.3g}" for end in (min(values), max(values))))

    def failures(runs: list[Json]) -> str:
        counts = Counter(figures["failure"] for figures in runs if figures.get("failure"))
        return ", ".join(how + f" ({count})" * (len(runs) > 1) for how, count in counts.items()) or "no"

    rows = {
        "source model": [result["source"]],
        "fitted model": [result["fitted"]],
        f"{len(result['draws'])} draws from the fit": result["draws"],
    }
    return [["", *(title for title, _ in columns.values()), "fails"]] + [
        [name, *(cell(key, runs) for key in columns), failures(runs)] for name, runs in rows.items() if runs
    ]


def rehearsal_notes(result: Json) -> list[str]:
    """The share of draws that fail and the margins, as sentences."""
    units = {
        "delay": (1000, "ms more delay"),
        "load": (1, "kg more load"),
        "friction": (1, "N m more friction in every joint"),
    }
    borne = [
        f"any {name} that was tried" if most is None else f"{units[name][0] * most:.3g} {units[name][1]}"
        for name, most in result["margins"].items()
    ]
    failing = [f"It fails on {result['share_failing']:.0%} of the draws."] if result["draws"] else []
    fitted = f"On the fitted model, for {result['seconds']:g} s, it bears {', or '.join(borne)}."
    if result["fitted"]["failure"]:
        fitted = f"It fails on the fitted model itself: it {result['fitted']['failure']}."
    return [*failing, fitted, result["failure_means"], *result["assumed"]]
