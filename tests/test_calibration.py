"""`sysid calibrate`, on simulated arms whose truth is in plain MuJoCo, and on real ones."""

import json
import shutil
from types import SimpleNamespace

import mujoco
import numpy as np
import pandas as pd
import pinocchio
import pytest
from pxr import Usd, UsdGeom

from benchmarks.calibration import coverage, holds, simulated_so101, solution_of
from benchmarks.simulated_arms import TrueArm, random_arm, socket_places
from sysid_pipeline import Workspace
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.estimation.calibration.chain import Chain
from sysid_pipeline.model.placement import placement_motions, with_placements
from sysid_pipeline.model.rigid_body import link_poses
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.telemetry.mapping import Mapping
from sysid_pipeline.telemetry.pose_tables import read_poses
from tests.pages import opened
from tests.support import succeed, summary_of, sysid

# Every way in which an MJCF can hide a body's pose: a frame, Euler angles in degrees, `ref`, an axis off the origin.
AWKWARD = """<mujoco model="awkward"><compiler eulerseq="zyx"/><option timestep="0.004"/>
<default><joint range="-130 130" damping="1" armature="0.05"/><geom size="0.03"/><position kp="200"/></default>
<worldbody>
<body name="one" pos="0 0 0.1"><joint name="pan"/><geom/>
 <frame pos="0.05 0 0.1" euler="0 10 0"><body name="two" euler="20 0 5">
  <joint name="lift" axis="0 1 0" ref="30"/><geom/>
  <body name="three" pos="0 0 0.25" zaxis="0 0.2 1"><joint name="elbow" axis="0 -1 0" pos="0.02 0 0.03"/><geom/>
   <body name="four" pos="0 0.03 0.2"><joint name="slide" type="slide" axis="0 0 1" range="0 0.15"/><geom/>
    <body name="hand" pos="0 0 0.1"><joint name="wrist" axis="1 1 0" pos="0 0.01 0.02"/><geom/></body>
</body></body></body></frame></body></worldbody>
<actuator><position joint="pan"/><position joint="lift"/><position joint="elbow"/></actuator></mujoco>"""


def calibrating(root, robot, link, *options):
    return sysid("calibrate", root, "--robot", robot, "--link", link, *options)


def values_of(solution):
    return {
        f"{entry['family']}.{entry['key']}": value for entry, value in zip(solution["parameters"], solution["values"])
    }


def poses_in(folder, log, mapping):
    robot = load_robot(folder / "arm.xml")
    return read_poses(log, Mapping.parse(mapping, log), robot, robot.link_names.index("tool"), "log")


def mujoco_points(file, link, tip, rows):
    model = mujoco.MjModel.from_xml_path(str(file))
    arm = TrueArm(model, link, np.array(tip), np.zeros(rows.shape[1]), None)
    return np.array([arm.point_at(row) for row in rows])


def pinocchio_points(file, link, tip, rows):
    model = pinocchio.buildModelFromUrdf(file)
    data, points = model.createData(), []
    for row in rows:
        pinocchio.framesForwardKinematics(model, data, np.pad(row, (0, model.nq - len(row))))
        points.append(data.oMf[model.getFrameId(link)].act(np.array(tip)))
    return np.array(points)


def scatter(points_of, file, link, tip, folder):
    """Each pose's distance from its socket's centre, in m."""
    tables = [points_of(file, link, tip, np.loadtxt(table, delimiter=",")) for table in sorted(folder.iterdir())]
    return np.concatenate([np.linalg.norm(points - points.mean(axis=0), axis=1) for points in tables])


@pytest.fixture(scope="module")
def touched(tmp_path_factory):
    folder = tmp_path_factory.mktemp("touched")
    arm = random_arm(6, folder / "arm.xml")
    places = socket_places(arm, 0.1)
    train, other = (
        arm.write_touches(folder / "front", places, 25),
        arm.write_touches(folder / "left", places[:, [1, 0, 2]], 15),
    )
    rows = np.loadtxt(train / "socket_1.csv", delimiter=",")
    rows[4] = arm.touches(places[1] + [0, 0, 0.01], 1)
    np.savetxt(train / "socket_1.csv", rows, delimiter=",")
    options = ("--train", train, "--validation", other, "--spacing", 0.1)
    done = calibrating(folder / "work", folder / "arm.xml", "tool", *options)
    assert done.returncode == 0, done.stderr
    return SimpleNamespace(
        arm=arm, robot=folder / "arm.xml", train=train, other=other, root=folder / "work", printed=done.stdout
    )


def test_the_slopes_of_a_placement_are_those_of_the_robot_that_it_makes(tmp_path):
    (tmp_path / "arm.xml").write_text(AWKWARD)
    robot, random = load_robot(tmp_path / "arm.xml"), np.random.default_rng(0)
    chain, tip = Chain(robot, 4), random.normal(0, 0.1, 3)
    names = [f"placement.{joint.name}.{component}" for joint in robot.joints for component in placement_motions(joint)]
    values, position = random.normal(0, 0.1, 30), random.normal(0, 0.5, (3, 5))

    def point(values):
        return link_poses(with_placements(robot, dict(zip(names, values))), position)[:, 4, :3] @ np.append(tip, 1)

    found = chain.at(chain.placed(values.reshape(5, 6)), position, tip)
    differences = np.stack(
        [(point(values + step) - point(values - step)) / 2e-6 for step in 1e-6 * np.eye(30)], axis=-1
    )
    assert found.point == pytest.approx(point(values), abs=1e-12)
    assert found.slopes()[:, :3].reshape(3, 3, 30) == pytest.approx(differences, abs=1e-8)


def test_touches_give_the_zeros_and_name_the_slipped_pose(touched):
    summary = summary_of(touched.root)
    assert summary["held_out"]["after"]["pose_rmse"] < summary["held_out"]["before"]["pose_rmse"] / 4
    zeros = {key: entry for key, entry in summary["parameters"]["placement"].items() if key.endswith("zero")}
    assert zeros["joint1.zero"]["verdict"] == "coupled" and zeros["joint1.zero"]["value"] == 0
    assert zeros["joint3.zero"]["verdict"] == "identifiable"
    assert all(holds(entry, touched.arm.truth[f"placement.{key}"]) for key, entry in zeros.items())
    assert [(slip["table"], slip["rows"]) for slip in summary["calibration"]["slipped"]] == [("socket_1.csv", [5])]
    assert "socket_1.csv" in touched.printed and "true position = reading + offset" in touched.printed


def test_the_advised_poses_reach_their_socket_within_the_limits(touched):
    advice = summary_of(touched.root)["calibration"]["next_poses"]
    poses = np.array(advice["positions"])
    assert len(poses) == 10 and np.abs(poses).max() < 2.4 and advice["expected_after"] < advice["expected"]
    reached = [touched.arm.point_at(pose + touched.arm.zeros * (np.arange(6) > 0)) for pose in poses]
    assert np.ptp(reached, axis=0).max() < 0.01


@pytest.mark.parametrize(("target", "points_of"), [("urdf", pinocchio_points), ("mjcf", mujoco_points)])
def test_an_export_has_the_reported_error_in_another_library(touched, tmp_path, target, points_of):
    file = tmp_path / f"arm.{'xml' if target == 'mjcf' else target}"
    succeed("export", "-C", touched.root, "--to", target, "--output", file)
    report = summary_of(touched.root)["calibration"]
    errors = scatter(points_of, file, "tool", report["tips"]["touch"], touched.other)
    assert errors == pytest.approx(report["after"][1]["errors"], abs=1e-6)
    assert np.array_equal(
        load_robot(file).links[-1].link_to_parent.round(6), load_robot(touched.robot).links[-1].link_to_parent.round(6)
    )
    succeed("audit", file, "-C", touched.root)


def test_a_tracked_pose_calibrates_an_awkward_mjcf_and_every_format_carries_it(tmp_path):
    (tmp_path / "arm.xml").write_text(AWKWARD)
    model, random = mujoco.MjModel.from_xml_string(AWKWARD), np.random.default_rng(1)
    arm = TrueArm(model, "hand", np.array([0.3, 0.1, 0.2]), np.array([0.0, 0.05, -0.04, 0.004, 0.0]), random, 1e-4)
    model.body("three").pos += [0.002, 0.001, -0.002]
    log = arm.write_tracked(tmp_path / "tracked.csv", arm.any_poses(50), oriented=True)
    assert calibrating(tmp_path / "work", tmp_path / "arm.xml", "hand", "--train", log).returncode == 0
    summary, poses = summary_of(tmp_path / "work"), arm.any_poses(20)
    assert summary["held_out"]["after"]["orientation_rmse"] < 0.003
    assert summary["calibration"]["tips"]["marker"] == pytest.approx(arm.tip, abs=0.002)
    for target, suffix in (("mjcf", "xml"), ("urdf", "urdf"), ("usd", "usda")):
        result = Workspace(tmp_path / "work").export(target, tmp_path / f"calibrated.{suffix}")
        assert result["accepted"] and result["held_out"]["export"] == pytest.approx(result["held_out"]["usd"], rel=0.01)
    found = mujoco_points(
        tmp_path / "calibrated.xml", "hand", summary["calibration"]["tips"]["marker"], poses - arm.zeros
    )
    true = np.array([arm.point_at(pose) for pose in poses])
    assert np.linalg.norm(found - found[0], axis=1) == pytest.approx(np.linalg.norm(true - true[0], axis=1), abs=1e-3)
    exported = mujoco.MjModel.from_xml_path(str(tmp_path / "calibrated.xml"))
    assert (exported.opt.integrator, exported.nu) == (model.opt.integrator, 3)
    # No simulator may have to snap a joint together.
    stage, robot = Usd.Stage.Open(str(tmp_path / "calibrated.usda")), load_robot(tmp_path / "calibrated.usda")
    placed = [UsdGeom.XformCache().GetLocalToWorldTransform(stage.GetPrimAtPath(link.prim)) for link in robot.links]
    assert np.swapaxes(placed, 1, 2) == pytest.approx(link_poses(robot, np.zeros(5)), abs=1e-6)


@pytest.mark.parametrize(
    ("give", "part"), [({"sag": 0.002}, "sag"), ({"play": 0.01}, "backlash by weight"), ({}, None)]
)
def test_the_search_finds_sag_and_backlash_only_where_they_are(tmp_path, give, part):
    arm = random_arm(4, tmp_path / "arm.xml")
    vars(arm).update(give, joint_noise=1e-4)
    solution = solution_of(tmp_path / "arm.xml", "tool", arm.write_tracked(tmp_path / "log.csv", arm.any_poses(80)))
    assert solution["calibration"]["model"] == ["zeros", "geometry", *filter(None, [part])]
    if give.get("play"):
        assert values_of(solution)["backlash.joint2.by_weight"] == pytest.approx(0.01, rel=0.15)


def test_an_export_without_the_sag_is_refitted_and_says_so(tmp_path):
    arm = random_arm(4, tmp_path / "arm.xml")
    arm.sag = 0.002
    log = arm.write_tracked(tmp_path / "log.csv", arm.any_poses(60))
    assert "Exports hold no sag" in calibrating(tmp_path / "work", tmp_path / "arm.xml", "tool", "--train", log).stdout
    expected = summary_of(tmp_path / "work")["calibration"]["rigid"]["pose_rmse"]
    for target, suffix in (("urdf", "urdf"), ("usd", "usda")):
        result = Workspace(tmp_path / "work").export(target, tmp_path / f"arm.{suffix}")
        assert "sag" in result["not_represented"][0] and result["refitted"]
        assert result["held_out"]["export"]["pose_rmse"] == pytest.approx(expected, rel=1e-3)
        assert expected > result["held_out"]["usd"]["pose_rmse"]


def test_a_motion_with_a_late_tracker_and_lost_frames_is_read_as_poses(tmp_path):
    arm = random_arm(1, tmp_path / "arm.xml")
    time = np.arange(3000)[:, None] / 100
    log = arm.write_tracked(tmp_path / "log.csv", 1.5 * np.sin(time * arm.random.uniform(0.3, 1.2, len(arm.zeros))))
    header, rows = log.read_text().partition("\n")[0], np.loadtxt(log, delimiter=",", skiprows=1)
    rows[3:, -3:] = rows[:-3, -3:].copy()
    rows[:3, -3:] = rows[500:600, -3:] = np.nan
    np.savetxt(log, rows, delimiter=",", header=header, comments="")
    solution = solution_of(tmp_path / "arm.xml", "tool", log)
    assert np.sqrt(solution["data_cost"]) < 0.001 + 3 * arm.joint_noise
    assert values_of(solution)["placement.joint3.zero"] == pytest.approx(arm.zeros[2], abs=0.003)


def test_a_socket_that_was_moved_is_named_by_its_rows(tmp_path):
    arm = random_arm(6, tmp_path / "arm.xml")
    place = socket_places(arm, 0.1)[0]
    np.savetxt(tmp_path / "socket.csv", [*arm.touches(place + 0.008, 8), *arm.touches(place, 40)], delimiter=",")
    slips = solution_of(tmp_path / "arm.xml", "tool", tmp_path / "socket.csv")["calibration"]["slipped"]
    assert [slip["rows"] for slip in slips] == [list(range(1, 9))]


def test_many_touches_with_no_spacing_do_not_shrink_the_arm(tmp_path):
    arm = random_arm(9, tmp_path / "arm.xml")
    arm.joint_noise = 0.005
    folder = arm.write_touches(tmp_path / "touches", socket_places(arm, 0.1), 200)
    robot = with_placements(
        load_robot(tmp_path / "arm.xml"), values_of(solution_of(tmp_path / "arm.xml", "tool", folder))
    )
    height = link_poses(robot, np.zeros(6))[-1, 2, 3]
    assert height == pytest.approx(link_poses(load_robot(tmp_path / "arm.xml"), np.zeros(6))[-1, 2, 3], rel=0.005)


@pytest.mark.parametrize(
    ("header", "separator", "angle", "length"),
    [
        ("Time,J1,J2,J3,J4,J5,J6,X,Y,Z", ";", 180 / np.pi, 1000),
        (
            ",".join(["n", *(f"joint{number} [deg]" for number in range(1, 7)), "tcp_x_mm,tcp_y_mm,tcp_z_mm"]),
            "\t",
            180 / np.pi,
            1000,
        ),
        ("t,q0,q1,q2,q3,q4,q5,marker.x,marker.y,marker.z", ",", 1, 1),
    ],
)
def test_a_table_as_users_save_it_gives_the_same_values(tmp_path, header, separator, angle, length):
    arm = random_arm(6, tmp_path / "arm.xml")
    clean = arm.write_tracked(tmp_path / "clean.csv", arm.any_poses(30))
    rows = np.loadtxt(clean, delimiter=",", skiprows=1) * [1, *[angle] * 6, *[length] * 3]
    np.savetxt(tmp_path / "other.csv", rows, delimiter=separator, header=header.replace(",", separator), comments="")
    first, second = (
        values_of(solution_of(tmp_path / "arm.xml", "tool", log)) for log in (clean, tmp_path / "other.csv")
    )
    assert second == pytest.approx(first, abs=1e-7)


def test_numbered_joints_are_told_from_other_columns(tmp_path):
    arm = random_arm(6, tmp_path / "arm.xml")
    clean = arm.write_tracked(tmp_path / "clean.csv", arm.any_poses(10))
    table = pd.read_csv(clean).set_axis(["t", *(f"q{number}" for number in range(6)), *"xyz"], axis=1)
    table.insert(1, "rx", table.x * 2)
    table.to_csv(tmp_path / "other.csv", index=False)
    first, second = poses_in(tmp_path, clean, {}), poses_in(tmp_path, tmp_path / "other.csv", {})
    assert second.poses.position == pytest.approx(first.poses.position)
    assert "These columns are not used: rx." in [finding.message for finding in second.findings]


def test_a_tracker_in_its_own_file_is_matched_by_time_and_the_joints_by_name(tmp_path):
    arm = random_arm(6, tmp_path / "arm.xml")
    table = pd.read_csv(arm.write_tracked(tmp_path / "clean.csv", arm.any_poses(30)))
    table["time"] /= 100
    joints, point = list(table.columns[6:0:-1]), list(table.columns[7:])
    (tmp_path / "both").mkdir()
    table[["time", *joints]].to_csv(tmp_path / "both/joints.csv", index=False)
    table[["time", *point]][1::3].to_csv(tmp_path / "both/tracker.csv", index=False)
    with pytest.raises(InputError, match=r"tracker.csv: it has no joint positions.*`source`"):
        poses_in(tmp_path, tmp_path / "both", {})
    mapping = {
        "time": {"field": "time"},
        "position": {"source": "joints.csv", "field": joints},
        "point": {"source": "tracker.csv", "field": point},
    }
    poses = poses_in(tmp_path, tmp_path / "both", mapping).poses
    assert np.hstack([poses.position, poses.point]) == pytest.approx(table.to_numpy()[1::3, 1:])


@pytest.mark.parametrize(("factor", "codes"), [(1.0, []), (1.02, ["scale_disagrees"])])
def test_a_tracker_with_a_wrong_scale_does_not_rescale_the_robot(tmp_path, factor, codes):
    arm = random_arm(6, tmp_path / "arm.xml")
    log = arm.write_tracked(tmp_path / "log.csv", arm.any_poses(40))
    header, rows = log.read_text().partition("\n")[0], np.loadtxt(log, delimiter=",", skiprows=1)
    rows[:, -3:] *= factor
    rows[::6, -3:] = 0.0  # the marker is hidden
    np.savetxt(log, rows, delimiter=",", header=header, comments="")
    solution = solution_of(tmp_path / "arm.xml", "tool", log)
    assert [finding["code"] for finding in solution["findings"]] == codes and not solution["calibration"]["slipped"]


def edited(touched, folder, edit):
    folder.mkdir()
    for table in touched.train.iterdir():
        np.savetxt(folder / table.name, edit(np.loadtxt(table, delimiter=",")), delimiter=",")
    return folder


def test_a_reversed_joint_is_refused_and_fixed(touched, tmp_path):
    folder = edited(touched, tmp_path / "front", lambda rows: rows * [1, 1, -1, 1, 1, 1])
    done = calibrating(tmp_path / "work", touched.robot, "tool", "--train", folder)
    assert done.returncode == 3 and "joint3 seems to be read with the wrong sign" in done.stdout
    succeed("fix", "-C", tmp_path / "work")
    succeed("run", "-C", tmp_path / "work")
    assert summary_of(tmp_path / "work")["held_out"]["after"]["pose_rmse"] < 0.003


@pytest.mark.parametrize(
    ("edit", "options", "status", "said"),
    [
        (lambda rows: rows[:, [0, 1, 3, 2, 4, 5]], (), 3, "Check the columns' order"),
        (lambda rows: rows, ("--spacing", 0.11), 3, "are said to be 110 mm apart"),
        (lambda rows: rows[:4], (), 2, "even the zeros alone need"),
        (lambda rows: rows[:, :5], (), 2, "it has 5 columns that name no joint, where 6 joints move tool"),
        (lambda rows: rows, ("--link", "gripper"), 2, "unknown link 'gripper'"),
        (lambda rows: rows, ("+phases.calibrate.parameters.friction={}",), 2, "fits `placement` alone"),
    ],
)
def test_what_is_no_calibration_of_this_arm_is_refused(touched, tmp_path, edit, options, status, said):
    done = calibrating(
        tmp_path / "work", touched.robot, "tool", "--train", edited(touched, tmp_path / "front", edit), *options
    )
    assert done.returncode == status and said in " ".join((done.stdout + done.stderr).split())


def test_a_calibration_must_be_proved_on_poses_that_it_was_not_fitted_to(touched, tmp_path):
    again = edited(touched, tmp_path / "again", lambda rows: rows[:20])
    for name, options in (
        ("held_out_overlap", ("--validation", again)),
        ("no_held_out", ("recordings.front.holdout=0",)),
    ):
        done = calibrating(tmp_path / name, touched.robot, "tool", "--train", touched.train, *options)
        assert done.returncode == 2 and f"[{name}]" in done.stderr


@pytest.mark.page
def test_every_tab_of_the_report_shows(touched):
    with opened((touched.root / "runs/report.html").as_uri()) as tab:
        tab.sees("True position = reading + offset")
        for name, text in (
            ("Poses to add", "not checked for collisions"),
            ("Values", "placement"),
            ("Errors", "Held-out data"),
            ("Model search", "backlash by weight"),
            ("Inputs", "socket_1.csv"),
        ):
            tab.page.get_by_text(name, exact=True).click()
            tab.sees(text)


def test_it_is_a_workspace_like_any_other(touched, tmp_path):
    root = shutil.copytree(touched.root, tmp_path / "work")
    succeed("add", "-C", root, "--train", touched.arm.write_tracked(tmp_path / "more.csv", touched.arm.any_poses(20)))
    succeed("run", "-C", root, "+phases.calibrate.parameters.placement.components=[zero]")
    assert (
        summary_of(root)["calibration"]["model"][0] == "zeros"
        and "geometry" not in summary_of(root)["calibration"]["model"]
    )
    first, second = Workspace(root).compare(1, 2)["held_out"]["left"]
    assert first["pose_rmse"] == pytest.approx(summary_of(touched.root)["held_out"]["after"]["pose_rmse"])
    assert second["pose_rmse"] == pytest.approx(summary_of(root)["held_out"]["after"]["pose_rmse"])
    assert " mm" in succeed("history", "-C", root).stdout
    succeed("restore", "-C", root, 1)
    for command in (
        ("excite",),
        ("parity",),
        ("simsim",),
        ("drift", tmp_path / "more.csv"),
        ("export", "--to", "mjlab", "--output", tmp_path / "a.py"),
    ):
        done = sysid(*command, "-C", root)
        assert done.returncode == 2 and "it is a calibration" in done.stderr, command


def test_a_dynamic_fit_starts_from_a_calibration_and_the_audit_follows_both(leg_files, tmp_path):
    model = mujoco.MjModel.from_xml_path(str(leg_files.robot))
    model.jnt_range[:] = -1.5, 1.5
    arm = TrueArm(
        model,
        model.body(model.nbody - 1).name,
        np.array([0.02, 0.0, 0.05]),
        np.array([0, 0.01, 0]),
        np.random.default_rng(0),
        1e-4,
    )
    log = arm.write_tracked(tmp_path / "tracked.csv", arm.any_poses(40))
    assert calibrating(tmp_path / "geometry", leg_files.robot, arm.link, "--train", log).returncode == 0
    succeed("export", "-C", tmp_path / "geometry", "--to", "mjcf", "--output", tmp_path / "calibrated.xml")
    for number, source in enumerate((Workspace(tmp_path / "geometry").asset, tmp_path / "calibrated.xml")):
        root = tmp_path / f"dynamics{number}"
        succeed(
            "fit",
            root,
            "--robot",
            source,
            "--train",
            leg_files.log,
            "--identify",
            "friction,viscous,armature",
            "analysis.enabled=false",
        )
        audit = json.loads(succeed("audit", Workspace(root).asset, "--json").stdout)
        assert audit["verified"] and audit["source"]["earlier"]["phases"][0]["name"] == "calibrate"
        placed = [
            link_poses(load_robot(file), np.zeros(3)) for file in (Workspace(root).asset, tmp_path / "calibrated.xml")
        ]
        assert placed[0] == pytest.approx(placed[1], abs=1e-6)


@pytest.mark.real
def test_the_intervals_of_fifty_simulated_arms_hold_the_truth():
    assert 0.90 <= np.mean(coverage(range(50))["all"]) <= 0.99


@pytest.mark.real
@pytest.mark.parametrize("seed", range(5))
def test_a_simulated_so101s_zeros_come_back_from_forty_touches(datasets, tmp_path, seed):
    arm, solution = simulated_so101(seed, datasets / "so101/so101_new_calib.xml", tmp_path)
    determined = [name for name in arm.truth if solution["estimates"][name]["verdict"] == "identifiable"]
    assert determined == ["placement.elbow_flex.zero", "placement.wrist_flex.zero"]
    assert max(abs(solution["estimates"][name]["value"] - arm.truth[name]) for name in determined) < np.radians(0.3)


def on_real_arm(datasets, tmp_path, model, arm, others):
    """The summary, and each other place's errors by Pinocchio, in the source and in the exported URDF."""
    source, places = datasets / "calibration/urdf" / model, datasets / "calibration" / arm
    options = ("--train", places / "front", "--spacing", 0.05, "--test", *(places / name for name in others))
    done = sysid("calibrate", tmp_path / "work", "--robot", source, "--link", "ball_link", *options, dvc=True)
    assert done.returncode == 0, done.stdout + done.stderr
    for target, name in (("urdf", "arm.urdf"), ("mjcf", "arm.xml"), ("usd", "arm.usda")):
        succeed("export", "-C", tmp_path / "work", "--to", target, "--output", tmp_path / name)
    summary = summary_of(tmp_path / "work")
    files = ((source, [0.0] * 3), (tmp_path / "arm.urdf", summary["calibration"]["tips"]["touch"]))
    return summary, *(
        [scatter(pinocchio_points, file, "ball_link", tip, places / name) for name in others] for file, tip in files
    )


@pytest.mark.real
def test_the_real_panda_is_as_good_in_pinocchio_as_reported(datasets, tmp_path):
    summary, before, after = on_real_arm(datasets, tmp_path, "panda.urdf", "panda_1", ("right", "back-high"))
    kept = []
    for table in sorted((datasets / "calibration/panda_1/front").iterdir()):
        rows = np.loadtxt(table, delimiter=",")
        held_out = rows[-round(0.15 * len(rows)) :]
        points = pinocchio_points(tmp_path / "arm.urdf", "ball_link", summary["calibration"]["tips"]["touch"], held_out)
        # The authors' rule: drop what lies two interquartile ranges beyond a quartile, and measure from the mean.
        low, high = np.percentile(points, [25, 75], axis=0)
        points = points[((points >= 3 * low - 2 * high) & (points <= 3 * high - 2 * low)).all(axis=1)]
        kept += np.linalg.norm(points - points.mean(axis=0), axis=1).tolist()
    assert np.mean(kept) <= 0.347e-3
    for reported, old, new in zip(summary["calibration"]["after"][2:], before, after):
        assert new == pytest.approx(reported["errors"], abs=1e-6) and new.mean() < old.mean() / 8


@pytest.mark.real
def test_the_real_arm_with_backlash_is_no_worse_at_the_other_places(datasets, tmp_path):
    _, before, after = on_real_arm(
        datasets, tmp_path, "gen3lite.urdf", "dinova_1", ("left", "lower_left", "raised_back")
    )
    assert np.concatenate(after).mean() < np.concatenate(before).mean()
