"""A folder that is a workspace, or that becomes one once it has a robot and a log."""

import threading
from contextlib import suppress
from pathlib import Path

from sysid_pipeline.campaign.attempts import Inputs, Outcome, last_outcome
from sysid_pipeline.campaign.config.composition import compose_config
from sysid_pipeline.campaign.config.conf_files import built_on, chosen
from sysid_pipeline.campaign.config.params import conf_digest, conf_files
from sysid_pipeline.campaign.config.schema import CalibrationConfig, Config, RecordingConfig, RobotConfig
from sysid_pipeline.campaign.freshness import changed_files, content_digest, present_inputs, robot_digests
from sysid_pipeline.campaign.history.frozen import FrozenRun, open_run
from sysid_pipeline.campaign.history.records import SUMMARY
from sysid_pipeline.campaign.outcomes import passed_check
from sysid_pipeline.campaign.provenance.fingerprints import named_inputs
from sysid_pipeline.campaign.workspace import WorkspaceFiles, is_workspace
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, SysidError
from sysid_pipeline.support.storage import digest, read_json, read_text, sha256
from sysid_pipeline.telemetry.mapping import Mapping, load_mapping

DRAFT = ".sysid-robot.json"  # what has been chosen, until a first log makes a valid config possible


class Project:
    """Reads the folder as it is now, so that edits made by hand show."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._composed: tuple[str, Config] | None = None
        self._finished: tuple[str, Outcome] | None = None  # the check of the run with this identity
        self._composing = threading.Lock()

    @property
    def exists(self) -> bool:
        """Whether it is a workspace yet."""
        return is_workspace(self.root)

    @property
    def config(self) -> Config:
        """What the next run would use."""
        if not self.exists:
            raise InputError(self.root, "it has no log yet", "Choose a robot, then add a log.")
        with self._composing:
            stamp = conf_digest(self.root)
            if self._composed is None or self._composed[0] != stamp:
                self._composed = stamp, compose_config(self.root)
            return self._composed[1]

    @property
    def robot(self) -> RobotConfig | None:
        """None until one is chosen."""
        if self.exists:
            return self.config.robot
        return RobotConfig.parse(self.draft["robot"], DRAFT) if self.draft else None

    @property
    def calibration(self) -> CalibrationConfig | None:
        """None if it is the dynamics that are fitted."""
        if self.exists:
            return self.config.calibration
        stated = self.draft.get("calibration")
        return CalibrationConfig.parse(stated, DRAFT) if stated else None

    @property
    def draft(self) -> Json:
        """The `robot` and any `calibration` that have been chosen for a workspace that does not exist yet."""
        stated = read_json(self.root / DRAFT) if (self.root / DRAFT).is_file() else {}
        return {key: stated[key] for key in ("robot", "calibration") if stated.get(key)}

    def settings(self) -> Json:
        """All that an edit can change, for saying what one did. Empty while the config is not valid."""
        try:
            if not self.exists:
                return self.draft
            config = self.config
            settings = {"recipe": chosen(self.root / "conf", "recipe")} | config.model_dump(mode="json")
            settings["phases"] = {name: settings["phases"][name] for name in config.campaign}
            for name, recording in config.recordings.items():
                settings["recordings"][name]["mapping"] = self.mapping_of(recording).to_json()
        except SysidError:
            return {}
        return settings

    def mapping_of(self, recording: RecordingConfig) -> Mapping:
        """As far as the config states it."""
        stated = recording.mapping
        return load_mapping(self.root / stated if isinstance(stated, str) else stated)

    def edited_files(self) -> list[Path]:
        """Every file that the page edits."""
        files = [self.root / DRAFT, *conf_files(self.root), *self.root.glob("data/*.mapping.yaml")]
        return [file for file in files if file.is_file()]

    @property
    def revision(self) -> str:
        """A digest of those."""
        return digest({str(file): sha256(file) for file in self.edited_files()})[:16]

    def inputs(self) -> list[Path]:
        """The files that the config names."""
        if not self.exists:
            return [self.root / robot.path] if (robot := self.robot) else []
        return [self.root / path for path in named_inputs(self.config).values()]

    def stamp(self) -> str | None:
        """A digest of the config and of every file that it names. None while the config is not valid."""
        try:
            return digest(present_inputs(self.root, self.config))
        except SysidError:
            return None

    def state(self) -> Json:
        """The config, and how far its runs have come. An invalid config is an `error` here, and is not raised."""
        state: Json = {"root": str(self.root), "revision": self.revision, "robot": None, "config": None, "error": None}
        state |= {"stamp": self.stamp(), "fresh": {}, "changed_files": [], "results": None, "calibration": None}
        try:
            robot, calibration = self.robot, self.calibration
            state["robot"] = robot and robot.model_dump(mode="json")
            state["robot_stamp"] = robot and digest(list(robot_digests(self.root / robot.path).values()))
            state["calibration"] = calibration and calibration.model_dump(mode="json")
            if self.exists:
                state |= {"config": self.config.model_dump(mode="json")} | self._progress()
        except SysidError as error:
            state["error"] = error.to_json()
        return state

    def _outcome_of(self, run: FrozenRun) -> Outcome:
        known = self._finished
        if known is None or known[0] != run.record["identity"]:
            known = self._finished = run.record["identity"], passed_check(run)
        return known[1]

    def check(self) -> Outcome | None:
        """The last check or the result's, whichever is of the present inputs; the last if neither is."""
        return self._chosen_check(open_run(self.root), present_inputs(self.root, self.config))

    def _chosen_check(self, result: WorkspaceFiles, present: Inputs) -> Outcome | None:
        finished = self._outcome_of(result) if isinstance(result, FrozenRun) else None
        known = [outcome for outcome in (last_outcome(self.root), finished) if outcome]
        return next((outcome for outcome in known if outcome["inputs"] == present), known[0] if known else None)

    def made_from(self, result: WorkspaceFiles) -> tuple[str | None, Inputs | None]:
        """What tells this result from any other, and its inputs. Either is None if there is none, or it is not known.

        Until a run has finished, the result is the summary of the attempt that stopped.
        """
        if isinstance(result, FrozenRun):
            return result.record["identity"], self._outcome_of(result)["inputs"]
        if not result.file(SUMMARY):
            return None, None
        outcome = last_outcome(self.root)
        return content_digest(self.root / SUMMARY), outcome["inputs"] if outcome and outcome["stage"] else None

    def _progress(self) -> Json:
        """`results` and `check` name those on show, and `fresh` says whether each is of the present inputs.

        `stopped` is the error of a later attempt than the result, which gave none of its own.
        """
        present, result, last = present_inputs(self.root, self.config), open_run(self.root), last_outcome(self.root)
        check, (results, used) = self._chosen_check(result, present), self.made_from(result)
        run = result.record if isinstance(result, FrozenRun) else None
        stopped: Json | None = None
        if last and last["error"]:
            stopped = {"stage": last["stage"], "error": last["error"], "was_run": last["was_run"]}
            stopped["stamp"] = digest(last["inputs"])
        return {
            "results": results,
            "run": run["number"] if run else None,
            "overrides": run["overrides"] if run else [],
            "accepted": run is not None and run["accepted"],
            "check": check and digest(check),
            "stopped": stopped,
            "fresh": {
                "check": bool(check and check["passed"] and check["inputs"] == present),
                "end": run is not None and used == present,
            },
            "changed_files": changed_files(used, present) if used else [],
        }

    def recipes(self) -> Json:
        """The chosen `recipe`, each one's first comment, and the `bases` of those that build on another."""
        about, bases = {}, {}
        for file in sorted(self.root.glob("conf/recipe/*.yaml")):
            comments = [line[2:] for line in read_text(file).splitlines() if line[:2] == "# " and "@" not in line]
            about[file.stem] = next(iter(comments), "")
            if file.stem.startswith("custom"):
                with suppress(InputError):  # it does not matter while another is chosen
                    bases[file.stem] = next(iter(built_on(file)), None)
        return {"recipe": chosen(self.root / "conf", "recipe"), "recipes": about, "bases": bases}
