"""runs/report.html, and the data that it and the guided page draw."""

import base64

import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import plain_mujoco as plain
from sysid_pipeline import Workspace
from sysid_pipeline.assets.formats import Selection, load_robot
from sysid_pipeline.assets.visuals import Triangles, read_visuals
from sysid_pipeline.report.series import series
from tests.pages import opened
from tests.support import LEG_JOINTS, leg_log, report_of, succeed, summary_of

TABS = ["Values", "Errors", "Model search", "Findings", "Inputs", "Motion"]
CORNERS = np.array([[0, 0, 0], [0.3, 0, 0], [0, 0.2, 0], [0, 0, 0.1]])
OBJ = "".join(f"v {x} {y} {z}\n" for x, y, z in CORNERS) + "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
MESHED = {
    "arm.xml": """<mujoco><asset><mesh name="part" file="part.obj"/></asset><worldbody><body name="link"><joint/>
        <geom type="mesh" mesh="part" pos="0 0 1" group="2"/><geom size=".1" group="3"/></body></worldbody></mujoco>""",
    "arm.urdf": """<robot name="arm"><link name="base"/><link name="link"><inertial><mass value="1"/>
        <inertia ixx="1" iyy="1" izz="1"/></inertial><visual><origin xyz="0 0 1"/><geometry><mesh filename="part.obj"/>
        </geometry></visual></link><joint name="j" type="continuous"><parent link="base"/><child link="link"/></joint>
        </robot>""",
    "arm.usda": """#usda 1.0
(metersPerUnit = 1)
def Xform "arm" (apiSchemas = ["PhysicsArticulationRootAPI"]) {
    def Xform "link" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"]) {
        float physics:mass = 1
        float3 physics:diagonalInertia = (1, 1, 1)
        def Mesh "part" {
            point3f[] points = [(0, 0, 0), (0.3, 0, 0), (0, 0.2, 0), (0, 0, 0.1)]
            int[] faceVertexCounts = [4, 3, 3]
            int[] faceVertexIndices = [0, 2, 1, 3, 0, 3, 2, 1, 2, 3]
            double3 xformOp:translate = (0, 0, 1)
            uniform token[] xformOpOrder = ["xformOp:translate"]
        }
    }
    def PhysicsRevoluteJoint "j" {
        rel physics:body1 = </arm/link>
    }
}
""",
}


def unpacked(packed, name):
    time = np.frombuffer(base64.b64decode(packed["time"]))
    return time, np.frombuffer(base64.b64decode(packed["columns"][name]), np.float32).reshape(-1, len(time)).T


@given(st.integers(2, 3000), st.integers(2, 500), st.integers(0, 1000))
def test_thinning_keeps_every_joints_extremes(count, most, seed):
    values = np.random.default_rng(seed).standard_cauchy((count, 3)).astype(np.float32)
    thinned = series(np.arange(count) / 100, {"signal": values}, most)
    time, kept = unpacked(thinned, "signal")
    assert len(time) <= most and (np.diff(time) > 0).all() and thinned["exact"] == (count <= most)
    assert (kept.max(axis=0) == values.max(axis=0)).all() and (kept.min(axis=0) == values.min(axis=0)).all()


@pytest.mark.parametrize("name", MESHED)
def test_a_visual_mesh_is_placed_in_its_link(tmp_path, name):
    (tmp_path / "part.obj").write_text(OBJ)
    (file := tmp_path / name).write_text(MESHED[name])
    (mesh,) = read_visuals(file, Selection(), load_robot(file))["link"]
    assert len(mesh.faces) == 4
    assert np.sort(mesh.vertices, axis=0) == pytest.approx(np.sort(CORNERS + np.eye(3)[2], axis=0), abs=1e-6)


def test_a_coarser_mesh_keeps_its_shape():
    model = mujoco.MjModel.from_xml_string(
        '<mujoco><asset><mesh name="a" builtin="sphere" params="4"/></asset></mujoco>'
    )
    ball = Triangles(model.mesh_vert.astype(float), model.mesh_face).coarser(500)
    assert 100 < len(ball.faces) <= 500 < model.nmeshface
    assert np.linalg.norm(ball.vertices, axis=1) == pytest.approx(1, abs=0.05)


def test_the_report_draws_what_the_replays_gave(fitted_leg):
    chunk = report_of(fitted_leg)["chunks"][0]
    frame = Workspace(fitted_leg).traces("log").query("role == 'validation'")
    for name in ("command", "measured", "before", "after"):
        assert unpacked(chunk["channels"]["position"], name)[1].ravel() == pytest.approx(frame[name], abs=1e-6)
    worst = frame.loc[(frame.after - frame.measured).abs().idxmax()]
    assert (chunk["worst"][0]["time"], chunk["worst"][0]["joint"]) == (worst.time, worst.joint)


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """Thirty joints, one of them named <script>, and ten recordings."""
    folder, hostile = tmp_path_factory.mktemp("crowded"), "<script>"
    (folder / "legs.xml").write_text(plain.legs_xml(10).replace('"elbow0"', '"&lt;script&gt;"'))
    joints = [
        hostile if (part, leg) == ("elbow", 0) else f"{part}{leg}"
        for leg in range(10)
        for part in ("shoulder", "elbow", "wrist")
    ]
    log = plain.record(plain.legs_xml(10, friction=0.2), *plain.multisine(12, np.zeros(30)))
    files = [plain.write_csv(folder / f"log{seed}.csv", plain.noisy(log, seed), joints) for seed in range(10)]
    succeed(
        "fit",
        folder / "work",
        "--robot",
        folder / "legs.xml",
        "--train",
        *files,
        "--identify",
        "friction",
        "analysis.enabled=false",
    )
    return folder / "work"


@pytest.mark.page
@pytest.mark.parametrize(("width", "webgl"), [(1280, True), (390, False)])
@pytest.mark.parametrize("workspace", ["demo", "crowded"])
def test_the_report_works_offline_in_a_browser(request, workspace, width, webgl):
    root = request.getfixturevalue(workspace)
    with opened((report := root / "runs/report.html").as_uri(), width, webgl) as tab:
        error = 1000 * summary_of(root)["held_out"]["after"]["position_rmse"]
        assert float(tab.page.locator(".tile strong").first.inner_text().split()[0]) == pytest.approx(error, rel=0.01)
        for name in TABS:
            tab.page.locator(".tabs").get_by_text(name).click()
            assert tab.page.evaluate("document.documentElement.scrollWidth") == width
        (first, last), *_ = tab.ranges()
        tab.drag(".u-over", 0.25, 0.5)
        tab.until(lambda: tab.ranges()[-1] != (first, last))
        assert tab.ranges()[-1] == pytest.approx(
            first + np.array([0.25, 0.5]) * (last - first), abs=0.02 * (last - first)
        )
        for name in ("Residuals", "Show all", "Play"):
            tab.press(name)
        begun = tab.field("Time").input_value()
        tab.until(lambda: tab.field("Time").input_value() != begun)
        assert tab.page.locator(".viewer canvas" if webgl else ".viewer svg path").count()
        assert ("<script>" in tab.page.locator("figcaption b").all_inner_texts()) == (workspace == "crowded")
        assert tab.page.locator("script").count() == 3
    assert report.stat().st_size < 10e6


@pytest.mark.page
def test_the_3d_view_shows_the_moment_that_its_clock_does(tmp_path, leg_files):
    """A log of many more samples than the view once kept frames."""
    log = plain.write_csv(tmp_path / "long.csv", leg_log(60, friction=0.25), LEG_JOINTS)
    succeed("fit", tmp_path / "work", "--robot", leg_files.robot, "--train", log, "--identify", "friction")
    with opened((tmp_path / "work/runs/report.html").as_uri(), webgl=False) as tab:
        tab.choose(
            "Chunk", next(each for each in tab.field("Chunk").locator("option").all_inner_texts() if "(train)" in each)
        )
        drawn = []
        for moment in ("20.03", "20.04", "20.05"):
            tab.field("Time").fill(moment)
            tab.until(lambda moment=moment: tab.page.locator(".clock").inner_text() == f"{moment} s")
            tab.until(lambda: tab.page.locator(".viewer svg").inner_html() not in drawn)
            drawn.append(tab.page.locator(".viewer svg").inner_html())
        tab.page.get_by_role("button", name=" mrad at ").first.click()
        stated = tab.page.get_by_role("button", name=" mrad at ").first.inner_text()
        tab.until(lambda: f" at {tab.page.locator('.clock').inner_text()}," in stated)
