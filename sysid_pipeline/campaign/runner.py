"""Compose the config and let DVC run what is out of date."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sysid_pipeline.campaign.composition import compose_config
from sysid_pipeline.campaign.fingerprints import require_inputs
from sysid_pipeline.campaign.params import write_params
from sysid_pipeline.campaign.processes import ERROR_FILE, LOCK_HELD, exclusive, git
from sysid_pipeline.model.errors import InputError, SysidError, VerdictError
from sysid_pipeline.model.storage import read_json, write_text


def prepare_dvc(root: Path) -> None:
    """Settle what depends on where the workspace now is: whether git is around it, and which Python runs it."""
    from configobj import ConfigObj

    write_text(root / ".dvc" / "tmp" / "sysid-python", sys.executable)
    if not (root / ".dvc" / "config").is_file():
        write_text(root / ".dvc" / "config", "[core]\n    analytics = false\n    check_update = false\n")
        write_text(root / ".dvc" / ".gitignore", "/config.local\n/tmp\n/cache\n")
    # DVC refuses a folder that git ignores, and needs telling when there is no git at all.
    tracked = git(root, "rev-parse", "--show-toplevel") is not None and git(root, "check-ignore", "dvc.lock") is None
    local = ConfigObj(str(root / ".dvc" / "config.local"))
    if local.setdefault("core", {}).get("no_scm") != str(not tracked).lower():
        local["core"]["no_scm"] = str(not tracked).lower()
        write_text(root / ".dvc" / "config.local", "\n".join(ConfigObj(local.dict()).write()) + "\n")


def run_campaign(root: Path, overrides: Sequence[str] = ()) -> None:
    with exclusive(root):
        config = compose_config(root, overrides)
        require_inputs(root, config)
        write_params(root, config, overrides)
        reproduce(root)


def reproduce(root: Path, targets: Sequence[str] = (), threads: int | None = None) -> None:
    """`dvc repro`, raising the error of a stage that fails. The caller holds the workspace's lock."""
    prepare_dvc(root)
    # Under our lock, DVC's list of running stages can only be left over from a run that was killed.
    for stale in (root / ERROR_FILE, root / ".dvc" / "tmp" / "rwlock"):
        stale.unlink(missing_ok=True)
    environment = os.environ | {
        LOCK_HELD: "1",
        "DVC_NO_ANALYTICS": "1",
        "SHELL": shutil.which("bash")
        or "/bin/sh",  # it replaces itself by the stage, which then sees DVC as its parent
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}",
    }
    if threads:
        environment["SYSID_THREADS"] = str(threads)
    command = [sys.executable, "-m", f"{__package__}.dvc_process", "repro", *targets]
    with subprocess.Popen(
        command,
        cwd=root,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as dvc:
        try:
            complaints = _relay(dvc)
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(dvc.pid, signal.SIGTERM)
            raise
    if dvc.returncode and (root / ERROR_FILE).is_file():
        failure = read_json(root / ERROR_FILE)
        raise (VerdictError if failure["status"] == VerdictError.exit_status else SysidError)(failure["message"])
    if dvc.returncode:
        raise InputError(
            root,
            f"the run stopped ({' '.join(complaints) or f'exit status {dvc.returncode}'})",
            "Correct the cause and run again; finished stages are kept.",
        )


def _relay(dvc: "subprocess.Popen[str]") -> list[str]:
    """Pass the stages' progress on, and keep back what DVC itself says when it fails."""
    complaints = []
    assert dvc.stderr is not None
    for line in dvc.stderr:
        if line.startswith(("ERROR:", "error:")):
            complaints.append(line.strip())
        elif line.strip() and not line.startswith("WARNING:"):
            print(line, end="", file=sys.stderr, flush=True)
    return complaints
