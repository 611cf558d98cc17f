"""No output may replace an input, or a file of any workspace."""

import filecmp
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sysid_pipeline.assets.formats import is_robot_file, robot_files
from sysid_pipeline.support.errors import InputError, SysidError
from sysid_pipeline.support.storage import protecting, refuse_protected
from sysid_pipeline.telemetry.canonical import sidecar_path
from sysid_pipeline.telemetry.manifests import EVENTS
from sysid_pipeline.telemetry.readers import log_root

_OWN = ("dvc.yaml", "dvc.lock", "params.yaml", "conf", "stages", "history", ".dvc", ".dvcignore", ".gitignore")
_OWN_RUNS = ("inputs", "source", "ingest", "align", "chunk", "analysis", "checkpoints", "summary.json", "report.html")


@contextmanager
def writing(output: Path, *inputs: Path | None, workspace: Path | None = None) -> Iterator[None]:
    """Guards `output`, and whatever else the block writes beside it."""
    around = [folder for folder in output.resolve().parents if (folder / "stages" / "configure.py").is_file()]
    kept = [file for path in filter(None, inputs) for file in _with_companions(path)]
    roots = [workspace, *(folder for folder in around if folder != workspace.resolve())] if workspace else around
    kept += [file for root in roots for file in _files_of(root)]
    if workspace and output.is_file():  # the original of a file that the workspace copied
        copies = (file for file in kept if file.is_file() and file.is_relative_to(workspace / "data"))
        kept += [output] * any(filecmp.cmp(file, output, shallow=False) for file in copies)
    with protecting(kept):
        refuse_protected(output)
        yield


def _with_companions(path: Path) -> list[Path]:
    with suppress(InputError):
        if is_robot_file(path):
            return robot_files(path)
    return [log_root(path), sidecar_path(path)]


def _files_of(root: Path) -> list[Path]:
    from sysid_pipeline.campaign.config.composition import compose_config
    from sysid_pipeline.campaign.config.params import read_params
    from sysid_pipeline.campaign.history.frozen import open_run
    from sysid_pipeline.campaign.provenance.fingerprints import named_inputs

    files = [root / name for name in (*_OWN, *(f"runs/{name}" for name in _OWN_RUNS))]
    # The result, the last attempt and conf/ may all differ, and each names files that must stay.
    for read in (lambda: open_run(root).config, lambda: read_params(root).config, lambda: compose_config(root)):
        with suppress(SysidError):
            config = read()
            manifests = filter(None, (each.manifest for each in config.recordings.values()))
            stated: list[str | Path] = [
                *named_inputs(config).values(),
                *(Path(each).with_name(EVENTS) for each in manifests),
            ]
            stated += [each.path for each in config.recordings.values() if each.simulate]
            files += [file for path in stated for file in _with_companions(root / path)]
            files += [root / "runs" / phase for phase in config.phases]
    return files
