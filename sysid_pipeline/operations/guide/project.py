"""A folder that is a workspace, or that becomes one once it has a robot and a log."""

import threading
from pathlib import Path

from sysid_pipeline.campaign.attempts import Inputs, last_attempt
from sysid_pipeline.campaign.config.composition import compose_config
from sysid_pipeline.campaign.config.conf_files import chosen
from sysid_pipeline.campaign.config.params import conf_digest, conf_files
from sysid_pipeline.campaign.config.schema import Config, RobotConfig
from sysid_pipeline.campaign.freshness import changed_files, content_digest, present_inputs, robot_digests, used_inputs
from sysid_pipeline.campaign.history.frozen import FrozenRun, open_run
from sysid_pipeline.campaign.history.records import SUMMARY
from sysid_pipeline.campaign.provenance.fingerprints import named_inputs
from sysid_pipeline.campaign.workspace import is_workspace
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, SysidError
from sysid_pipeline.support.storage import digest, read_json, read_text, sha256

DRAFT = ".sysid-robot.json"  # the robot's settings, until a first log makes a valid config possible


class Project:
    """Reads the folder as it is now, so that edits made by hand show."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._composed: tuple[str, Config] | None = None
        self._used: tuple[str, Inputs] | None = None  # by the run of this identity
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
        return (
            RobotConfig.parse(read_json(self.root / DRAFT)["robot"], DRAFT) if (self.root / DRAFT).is_file() else None
        )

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
        state |= {"stamp": self.stamp(), "fresh": {}, "changed_files": [], "results": None}
        try:
            state["robot"] = (robot := self.robot) and robot.model_dump(mode="json")
            state["robot_stamp"] = robot and digest(list(robot_digests(self.root / robot.path).values()))
            if self.exists:
                state |= {"config": self.config.model_dump(mode="json")} | self._progress()
        except SysidError as error:
            state["error"] = error.to_json()
        return state

    def _progress(self) -> Json:
        """`results` names the result on show, and `fresh` says whether it and the check still hold."""
        present, result, attempt = present_inputs(self.root, self.config), open_run(self.root), last_attempt(self.root)
        results: str | None
        if isinstance(result, FrozenRun):
            if self._used is None or self._used[0] != result.record["identity"]:
                self._used = result.record["identity"], used_inputs(result.config, result.file)
            results, used = self._used
        else:
            results, used = content_digest(self.root / SUMMARY) if result.file(SUMMARY) else None, None
        checked = used if attempt is None else attempt.get("checked")
        return {
            "results": results,
            "accepted": isinstance(result, FrozenRun) and result.record["accepted"],
            "fresh": {"check": checked == present, "end": used == present},
            "changed_files": changed_files(used, present) if used else [],
        }

    def recipes(self) -> Json:
        """The chosen recipe, and each one's first comment."""
        about = {
            file.stem: next(iter(comments), "")
            for file in sorted(self.root.glob("conf/recipe/*.yaml"))
            for comments in [
                [line[2:] for line in read_text(file).splitlines() if line[:2] == "# " and "@" not in line]
            ]
        }
        return {"recipe": chosen(self.root / "conf", "recipe"), "recipes": about}
