"""Bring a finished run back into conf/ and runs/."""

from contextlib import suppress
from pathlib import Path

from sysid_pipeline.campaign.attempts import forget_attempt
from sysid_pipeline.campaign.config.composition import compose_config
from sysid_pipeline.campaign.config.editing import as_changes, edit_config
from sysid_pipeline.campaign.config.mapping_files import has_header, recording_of
from sysid_pipeline.campaign.config.params import conf_files, write_params
from sysid_pipeline.campaign.config.refreshing import differences
from sysid_pipeline.campaign.history.frozen import FrozenRun
from sysid_pipeline.campaign.history.keeping import exact_text, make_current, update_history
from sysid_pipeline.campaign.history.lock import naming_summary
from sysid_pipeline.campaign.history.records import SUMMARY, kept_run, kept_runs
from sysid_pipeline.campaign.history.store import copy_file
from sysid_pipeline.campaign.processes import exclusive
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, listing
from sysid_pipeline.support.events import report
from sysid_pipeline.support.storage import digest, sha256, write_bytes


def restore_run(root: Path, number: int) -> None:
    """Bring back a run's config and outputs. Its overrides are saved in conf/, so that the next run repeats it."""
    with exclusive(root):
        update_history(root)
        run = FrozenRun(root, kept_run(root, number))
        run.require_whole()
        texts = {name: text for name, text in run.record["texts"].items() if not _is_users(root, name)}
        if "dvc.lock" in texts and SUMMARY in run.record["outputs"]:
            texts["dvc.lock"] = naming_summary(texts["dvc.lock"], run.record["outputs"][SUMMARY])
        _set_aside_edits(root, {*texts, *(file.relative_to(root).as_posix() for file in conf_files(root))})
        make_current(root, run.record["name"])
        run.write_outputs(root)
        for name, text in texts.items():
            write_bytes(root / name, text.encode(errors="surrogateescape"))
        _bring_conf_to(root, run)
        write_params(root, run.config, [])
        forget_attempt(root)
        make_current(root, run.record["name"])  # again, to remember dvc.lock and runs/ as they now are


def _bring_conf_to(root: Path, run: FrozenRun) -> None:
    """Save in conf/ whatever else the run had: overrides, values set in params.yaml, and an earlier release's defaults.

    Each goes into the file that owns its key, so that later edits of those files still count.
    """

    def lacking() -> Json:
        present, wanted = (config.model_dump(mode="json") for config in (compose_config(root), run.config))
        present["phases"] = {name: phase for name, phase in present["phases"].items() if name in wanted["phases"]}
        return {key: value for key, (_, value) in differences(present, wanted)}

    with suppress(InputError):  # whatever an override would have set is then set key by key
        edit_config(root, as_changes(run.record["overrides"]))
    try:
        changes = lacking()
        if changes:
            stated = {key: value for key, value in changes.items() if value is not None}
            edit_config(root, stated, unset=[key for key in changes if key not in stated])
        problem = listing(lacking()) if changes else ""
    except InputError as error:
        problem = str(error)
    if problem:
        report(f"conf/ could not be made that of run {run.record['number']}, so a new run would differ: {problem}")


def _is_users(root: Path, name: str) -> bool:
    """A user's own mapping may have the name that the workspace's would have."""
    return recording_of(name) is not None and (root / name).exists() and not has_header(root / name)


def _set_aside_edits(root: Path, replaced: set[str]) -> None:
    """Copy what a restore may overwrite and no run has kept."""
    kept = {item for each in kept_runs(root) for item in each["texts"].items()}
    names = [name for name in sorted(replaced - {"params.yaml", "dvc.lock"}) if (root / name).is_file()]
    if edited := [name for name in names if (name, exact_text(root / name)) not in kept]:
        folder = root / "history" / f"unsaved_{digest([sha256(root / name) for name in edited])[:8]}"
        for name in edited:
            copy_file(root / name, folder / name)
        report(f"Edits that no run had used are in {folder}: {listing(edited)}")
