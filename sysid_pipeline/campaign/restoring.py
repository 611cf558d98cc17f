"""Bring a finished run back into conf/ and runs/."""

from contextlib import suppress
from pathlib import Path

from sysid_pipeline.campaign.attempts import forget_attempt
from sysid_pipeline.campaign.config.composition import compose_config
from sysid_pipeline.campaign.config.conf_files import write_conf
from sysid_pipeline.campaign.config.editing import as_changes, edit_config
from sysid_pipeline.campaign.config.mapping_files import has_header, recording_of
from sysid_pipeline.campaign.config.params import write_params
from sysid_pipeline.campaign.config.refreshing import keep_params_edits
from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.campaign.history.frozen import FrozenRun
from sysid_pipeline.campaign.history.records import exact_text, kept_run, kept_runs, mark_current, update_history
from sysid_pipeline.campaign.history.store import copy_file
from sysid_pipeline.campaign.processes import exclusive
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
        _set_aside_edits(root, {*texts, "conf/config.yaml"})
        mark_current(root, number)
        run.write_outputs(root)
        for name, text in texts.items():
            write_bytes(root / name, text.encode(errors="surrogateescape"))
        if "conf/config.yaml" in texts:
            with suppress(InputError):
                if run.record["overrides"]:
                    edit_config(root, as_changes(run.record["overrides"]))
                keep_params_edits(root)
        if not _composes_to(root, run.config):
            whole = run.config.model_dump(mode="json", exclude_defaults=True)
            write_conf(root / "conf" / "config.yaml", [f"The whole config of run {number}."], whole)
        write_params(root, run.config, [])
        forget_attempt(root)


def _is_users(root: Path, name: str) -> bool:
    """A user's own mapping may have the name that the workspace's would have."""
    return recording_of(name) is not None and (root / name).exists() and not has_header(root / name)


def _composes_to(root: Path, config: Config) -> bool:
    try:
        return compose_config(root) == config
    except InputError:
        return False


def _set_aside_edits(root: Path, replaced: set[str]) -> None:
    """Copy what a restore may overwrite and no run has kept."""
    kept = {item for each in kept_runs(root) for item in each["texts"].items()}
    names = [name for name in sorted(replaced - {"params.yaml", "dvc.lock"}) if (root / name).is_file()]
    if edited := [name for name in names if (name, exact_text(root / name)) not in kept]:
        folder = root / "history" / f"unsaved_{digest([sha256(root / name) for name in edited])[:8]}"
        for name in edited:
            copy_file(root / name, folder / name)
        report(f"Edits that no run had used are in {folder}: {listing(edited)}")
