"""Stop a workspace whose logs have just been added, if their mappings hold questions."""

from pathlib import Path

from sysid_pipeline.campaign.config.params import note_composed, write_params
from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.campaign.open_questions import open_questions
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.questions import as_lines


def raise_open_questions(root: Path, config: Config) -> None:
    """As a run of this config would, so that the summary has them and `sysid fix` can answer them."""
    finding = open_questions(root, config)
    if finding is None:
        return
    from sysid_pipeline.campaign.stages.report import write_failure

    lines = [line for question in finding.questions for line in as_lines(question.to_json())]
    error = InputError(
        finding.where, finding.cause[0].lower() + finding.cause[1:], "\n".join(["", *lines, finding.fix])
    )
    write_params(root, config, [])
    note_composed(root, [])
    write_failure(WorkspaceFiles(root), "ingest", finding.recording, error)
    raise error
