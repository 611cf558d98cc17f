"""Nothing on the guided page outlives what it was made from, unless it is marked."""

import random
import re
import shutil

import pytest

from benchmarks import plain_mujoco as plain
from benchmarks.browser import serving
from sysid_pipeline import Workspace
from sysid_pipeline.support.errors import SysidError
from tests.client import Client
from tests.pages import config_of, opened
from tests.support import LEG_JOINTS, edit, leg_log

pytestmark = pytest.mark.page
POLICY = """
class Policy:
    period, joints, start = 0.02, JOINTS, [0.0] * len(JOINTS)

    def __call__(self, state):
        return [0.3] * len(self.joints)
"""
CANCEL = """async () => {
  const { get, post } = await import("server.js");
  let job;
  while (job?.kind !== "run") job = (await get("state")).job;
  await post(`runs/${job.number}/cancel`);
}"""
PUSH = (6.0, 7.0, "wrist_link", (15.0, 0.0, 15.0))  # from and to, in s; the link; the force in N
SLOW = {"optimizer": "cma_es", "max_iterations": 100_000, "patience": 100_000, "tolerance": 0}


def write_log(root, *, reversed_joint=None):
    """The log that `leg` was fitted to, or the same with one joint's command reversed."""
    log = leg_log(friction=0.25, viscous=0.15)
    if reversed_joint is not None:
        log["position_command"][:, reversed_joint] *= -1
    return plain.write_csv(root / "data/log/log.csv", log, LEG_JOINTS)


def test_a_stale_checks_buttons_are_off_and_the_server_refuses_them(leg):
    write_log(leg, reversed_joint=1)
    with serving(leg) as served, opened(served.address, webgl=False) as tab:
        tab.go("check")
        tab.press("Check again")
        tab.sees("1 error to correct")
        buttons, check = (
            [tab.button(re.compile("^Set position")), tab.button(re.compile("waive"))],
            Client(served)("check"),
        )
        assert all(button.is_enabled() for button in buttons)
        write_log(leg, reversed_joint=2)
        tab.sees("The check is stale")
        assert not any(button.is_enabled() for button in buttons)
        Client(served).edit("fix", 409, edits=check["findings"][0]["edits"], stamp=check["stamp"])
        write_log(leg, reversed_joint=1)
        tab.until(lambda: all(button.is_enabled() for button in buttons))


def test_a_rehearsal_overlays_both_models_and_goes_with_its_policy(leg):
    policy = leg / "policy.py"
    with serving(leg, "--policy", policy) as served, opened(served.address, webgl=False) as tab:
        tab.press("Rehearsal")
        for joints in (LEG_JOINTS, ["elbow"]):
            policy.write_text(POLICY.replace("JOINTS", repr(joints)))
            tab.until(lambda: not tab.count("under policy.py"))
            Workspace(leg).rehearse(policy, seconds=0.5, draws=0)
            tab.sees("under policy.py")
            assert tab.page.locator(".plot b").first.inner_text() == joints[0]
            keys = [text.split()[0] for text in tab.page.locator(".plot .key").all_inner_texts()]
            assert keys == ["fitted", "source"] * len(joints)


def test_an_export_is_only_ever_that_of_the_time_step_in_its_field(tab, tmp_path):
    step, held = tab.field("Time step of the export"), []
    tab.press("Get the asset")
    step.fill("0,004")
    tab.sees("is not a number")
    assert tab.button("Make MJCF").is_disabled()
    step.fill("0.004")
    tab.page.route("**/api/exports?*", lambda route: held.append(route), times=1)
    tab.press("Make MJCF")
    tab.until(lambda: held)
    step.fill("0.001")
    with tab.page.expect_response("**/api/exports?*"):
        held.pop().continue_()
    tab.settles()
    assert not tab.count("Saved as")
    assert 'timestep="0.001"' in tab.download("MJCF", tmp_path / "robot.xml").read_text()
    step.fill("0.002")
    tab.button("Make MJCF").wait_for()


def test_a_cancel_leaves_the_check_as_it_was_and_the_cost_is_drawn_as_it_falls(leg):
    Workspace(leg).edit({"phases.fit.solver": SLOW, "phases.fit.parameters.mass": {"initial_scale": 3}})
    with serving(leg) as served, opened(served.address, webgl=False) as tab:
        tab.go("check")
        tab.press("Check again")
        tab.sees("The check passed")
        costs = [[0.0, 1e4]]
        tab.page.route("**/api/preview?*", lambda route: route.fulfill(json={"costs": costs}))
        tab.go("solve")
        tab.press("Solve")
        tab.sees("Training cost 10000")
        costs += [[1.0, 10.0], [2.0, 1.0], [3.0, 0.1], [4.0, 0.1]]
        tab.sees("Training cost 0.1")
        canvas = tab.page.locator(".plot canvas")
        live = canvas.evaluate("canvas => canvas.toDataURL()")
        tab.page.reload()
        tab.sees("Training cost 0.1")
        tab.until(lambda: canvas.evaluate("canvas => canvas.toDataURL()") == live)
        tab.press("Cancel")
        tab.sees("Cancelled")
        tab.go("check")
        tab.sees("The check passed")


def test_the_next_step_opens_only_once_it_knows_of_a_job_that_was_just_started(tab):
    held = []
    tab.go("check")
    tab.page.route("**/api/runs?*", lambda route: held.append(route), times=1)
    tab.press("Check again")
    tab.until(lambda: held)
    tab.go("solve")
    tab.page.wait_for_timeout(300)
    assert not tab.count("Run again")
    held.pop().continue_()
    tab.press("Run again")
    tab.sees("came from the cache")


def test_a_run_that_stops_is_not_mistaken_for_the_earlier_one(tab, leg):
    with pytest.raises(SysidError):
        Workspace(leg).run(["recordings.log.holdout=0"])
    tab.sees("A later run, with other settings or files, stopped in check")
    write_log(leg, reversed_joint=1)
    with pytest.raises(SysidError):
        Workspace(leg).run()
    tab.sees("The last run stopped in check")
    tab.sees("the result of run 1, an earlier one")
    assert tab.page.locator(".stale #trust").count() == 1
    tab.button(re.compile("^Set position")).click()
    tab.sees("This result is stale")


def test_a_comparison_with_a_new_log_says_all_that_the_terminal_does_and_goes_stale(tab, leg):
    commands = plain.multisine(16, [0, 0, 0], 3)
    pushed = plain.record(plain.legs_xml(1, friction=0.25, viscous=0.15), *commands, pushes=[PUSH])
    log = plain.noisy(pushed, 3, levels={"position": 1e-4, "velocity": 5e-3, "effort": 0.01})
    log["position"][300, 0] = float("nan")
    plain.write_csv(leg / "data/log/log.csv", log, LEG_JOINTS)
    Workspace(leg).run()  # a push that the fit's own log lacks would be a mismatch, and not left out
    found = Workspace(leg).drift(plain.write_csv(leg / "later.csv", log, LEG_JOINTS))
    tab.page.reload()
    assert found["disturbances"] and found["findings"]
    tab.press("New log")
    tab.field("later.csv").check()
    tab.press("Compare with the fit")
    tab.sees(str(leg / "later.csv"))
    tab.sees(f"outside force acted: {found['disturbances'][0]['start']:.1f} to")
    assert tab.page.locator(".findings li").count() == len(found["findings"]) and not tab.page.locator(".stale").count()
    plain.write_csv(leg / "later.csv", leg_log(), LEG_JOINTS)
    tab.sees("has changed since this comparison")


def test_the_plots_follow_a_replaced_log_and_show_what_is_left_out(awkward_logs, tmp_path):
    log = tmp_path / "log.csv"
    shutil.copyfile(awkward_logs / "faults/torque_off.csv", log)
    workspace = Workspace.create(tmp_path / "work", robot=awkward_logs / "setups/arm.xml", train=log)
    with serving(workspace.root) as served, opened(served.address, webgl=False) as tab:
        tab.go("data")
        tab.sees("Left out of the fit: 7.")
        tab.field("Time").fill("11")
        shown = tab.page.locator(".plot", has_text="elbow").locator("output").last
        tab.settles()
        limp = shown.inner_text()
        shutil.copyfile(awkward_logs / "faults/hot_motor.csv", log)
        tab.until(lambda: shown.inner_text() != limp)
        tab.settles()
        assert not tab.count("Left out of the fit")


class User:
    """Works on `leg` at random, and keeps its own account of what each thing on the page was made from."""

    def __init__(self, tab, root, seed):
        self.tab, self.root, self.draws = tab, root, random.Random(seed)
        self.result = self.checked = self.inputs()

    def inputs(self):
        config = config_of(self.root)
        files = (config.robot.path, config.recordings["log"].path, config.recordings["log"].mapping)
        return config, [(self.root / file).read_bytes() for file in files]

    def is_open(self, step):
        self.tab.go(step)
        self.tab.settles()
        return not self.tab.count("is not open yet")

    def edits_a_bound(self):
        if self.is_open("parameters"):
            self.tab.field("Lower bound of every friction").fill("0")
            self.tab.enter("Upper bound of every friction", self.draws.choice(["1", "2"]))

    def edits_the_config_by_hand(self):
        file = self.root / "conf/phase/fit.yaml"
        file.write_text(re.sub(r"seed: \d+", f"seed: {self.draws.randrange(2)}", file.read_text()))

    def edits_the_model_by_hand(self):
        file = self.root / "data/robot/leg.xml"
        edit(
            file,
            *(('mass="0.4"', 'mass="0.41"') if 'mass="0.4"' in file.read_text() else ('mass="0.41"', 'mass="0.4"')),
        )

    def replaces_the_log(self):
        write_log(self.root, reversed_joint=self.draws.choice([None, 1]))

    def undoes_or_redoes(self):
        button = self.tab.button(self.draws.choice(["Undo", "Undo", "Redo"]))
        if button.is_enabled():
            button.click()

    def checks(self):
        if self.is_open("check"):
            self.tab.button(re.compile("^(Check again|Run the check)")).click()
            self.tab.settles()
            self.checked = self.inputs()

    def fixes(self):
        self.checks()
        if self.tab.count("to correct"):
            self.tab.button(re.compile("^(Set|Remove) position")).click()

    def cancels_a_run(self):
        self.checks()
        if self.is_open("solve"):
            self.tab.button(re.compile("^(Solve|Run again|Resume)$")).click()
            self.tab.page.evaluate(CANCEL)
            self.tab.settles()
            if not self.tab.count("Cancelled"):  # it had finished by then
                self.result = self.inputs()

    def solves(self):
        self.checks()
        if self.is_open("solve"):
            self.tab.button(re.compile("^(Solve|Run again|Resume)$")).click()
            self.tab.settles()
            self.result = self.inputs()


def unmarked(tab):
    """The text and the fields' values, without what is marked as stale or belongs to one tab's own doings."""
    return tab.page.evaluate(
        """() => {
          const copy = document.querySelector("main").cloneNode(true);
          for (const node of copy.querySelectorAll(".stale, output, .clock")) node.remove();
          const fields = [...document.querySelectorAll("main input:not([type=range]), main select")];
          return [document.querySelector("nav").innerText, copy.textContent, fields.map((field) => field.value)];
        }"""
    )


def test_after_random_edits_fixes_and_cancels_nothing_is_unmarked_and_out_of_date(leg):
    """A tab stays open on each step. It must read as a new tab does, and mark what the user knows to be old."""
    with serving(leg) as served, opened(served.address, webgl=False) as tab:
        user, watchers = User(tab, leg, seed=0), {}
        for step in ("robot", "data", "parameters", "check", "results"):
            watchers[step] = tab.another(f"{served.address}#{step}")
        deeds = [user.edits_a_bound, user.edits_the_config_by_hand, user.edits_the_model_by_hand, user.undoes_or_redoes]
        deeds = [*deeds, *deeds, *[user.replaces_the_log] * 3, user.fixes, user.fixes, user.cancels_a_run, user.solves]
        user.draws.shuffle(deeds)
        seen, newcomer = set(), tab.another(served.address)
        for deed in deeds:
            deed()
            tab.settles()
            for watcher in watchers.values():
                watcher.settles()
            for step in user.draws.sample(list(watchers), 2):
                watcher = watchers[step]
                newcomer.page.goto("about:blank")
                newcomer.page.goto(f"{served.address}#{step}")
                newcomer.page.locator("nav").wait_for()
                newcomer.settles()
                assert unmarked(watcher) == unmarked(newcomer), (deed.__name__, step)
            present = user.inputs()
            assert watchers["results"].page.locator(".stale #trust").count() == (present != user.result), deed.__name__
            assert watchers["check"].count("The check is stale") == (present not in (user.checked, user.result))
            for button in watchers["check"].page.locator(".stale button").all():
                assert button.is_disabled()
            seen.add((present == user.result, present == user.checked))
        assert len(seen) >= 3
