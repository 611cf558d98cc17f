"""The entry point that the stages/ of the earliest workspaces import, which makes it part of stored format 1."""

from sysid_pipeline.campaign.execution.stage_process import run_stage

__all__ = ["run_stage"]
