"""Keep params.yaml in step with conf/, since `dvc repro` never composes Hydra config itself."""

from sysid_pipeline.campaign.fingerprints import write_fingerprints
from sysid_pipeline.campaign.params import conf_digest, read_params, read_stamp, write_params
from sysid_pipeline.campaign.workspace import Workspace
from sysid_pipeline.model.errors import InputError
from sysid_pipeline.model.progress import report


def configure(workspace: Workspace) -> None:
    root = workspace.root
    stamp = read_stamp(workspace.root)
    if stamp.get("composed", {}).get("conf") == conf_digest(root):
        # Overrides from `sysid run`, and values set by `dvc exp run`, stand until conf/ changes.
        config, _, _, overrides = read_params(root)
    else:
        from sysid_pipeline.campaign.composition import compose_config

        dropped = stamp.get("composed", {}).get("overrides")
        report(f"conf/ changed, so params.yaml is composed again{', without ' + ' '.join(dropped) if dropped else ''}")
        config, overrides = compose_config(root), []
    if config.plan() != stamp.get("plan"):
        write_params(root, config, overrides)
        raise InputError(
            root / "conf",
            "the recordings or phases changed after DVC had read its stages",
            "Run `dvc repro` again: params.yaml is now up to date.",
        )
    if stamp["composed"]["conf"] != conf_digest(root):
        write_params(root, config, overrides)
    write_fingerprints(root, config)
