"""Judge the whole campaign at its final asset."""

from sysid_pipeline.artifacts.analysis import Analysis
from sysid_pipeline.campaign.provenance.record import accepted_parameters, provenance_of, set_by
from sysid_pipeline.campaign.workspace import ASSET, WorkspaceFiles
from sysid_pipeline.estimation.conclusions.analysis import CampaignResult, conclude
from sysid_pipeline.support.storage import write_json


def analyse(workspace: WorkspaceFiles) -> None:
    """Writes runs/analysis/analysis.json."""
    campaign = _campaign_result(workspace)
    analysis: Analysis = conclude(campaign, workspace.config.analysis)[0] if campaign else {}
    if campaign and campaign.accepted and analysis and workspace.other_units():
        from sysid_pipeline.campaign.units import fit_units

        analysis["units"] = fit_units(workspace, campaign, analysis)
    write_json(workspace.runs / "analysis" / "analysis.json", analysis)


def _campaign_result(workspace: WorkspaceFiles) -> CampaignResult | None:
    config = workspace.config
    asset = workspace.root / config.result / ASSET
    history = workspace.outcomes(asset)
    accepted = [entry["name"] for entry in history if entry["accepted"]]
    phase = accepted[-1] if accepted else next((entry["name"] for entry in history if not entry["skipped"]), None)
    if phase is None:
        return None
    provenance = provenance_of(asset)
    later = [name for name in config.campaign[config.campaign.index(phase) + 1 :] if config.phases[name].refit]
    return CampaignResult(
        dataset=workspace.dataset(asset),
        source=workspace.robot(workspace.source_asset).dynamics,
        parameters=accepted_parameters(provenance) if accepted else workspace.opened(phase),
        fitted=set_by(provenance),
        accepted=bool(accepted),
        phase=phase,
        solution=workspace.solution(phase),
        residuals=config.phases[phase].residuals,
        scores=workspace.scores(phase, "replay" if accepted else "baseline")["roles"],
        rejected_families={parameter.family for name in later for parameter in workspace.parameters(name)},
        weighed=config.robot.total_mass is not None,
    )
