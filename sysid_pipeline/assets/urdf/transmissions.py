"""The transmissions of ros_control and ros2_control that couple two joints.

A motor's angle is taken after its own gear, so its values have the size of a joint's, and its reduction plays no part.
"""

from xml.etree.ElementTree import Element

from sysid_pipeline.model.gearing import Rows


def _reduction(joint: Element) -> float:
    return float(joint.findtext("mechanicalReduction") or joint.findtext("mechanical_reduction") or 1.0)


def motor_rows(root: Element) -> Rows:
    """Each coupled motor's coefficients. Raises ValueError for a reduction that is no number."""
    rows: dict[str, dict[str, float]] = {}
    for transmission in root.iter("transmission"):
        kind = transmission.findtext("type") or transmission.findtext("plugin") or transmission.get("type", "")
        joints = sorted(
            transmission.findall("joint"), key=lambda joint: joint.get("role") or joint.findtext("role") or ""
        )
        if len(joints) != 2:
            continue
        (first, second), (one, other) = (joint.get("name", "") for joint in joints), map(_reduction, joints)
        if "DifferentialTransmission" in kind:
            rows |= {first: {first: one, second: other}, second: {first: one, second: -other}}
        elif "FourBarLinkageTransmission" in kind:
            rows |= {first: {first: one}, second: {first: 1.0, second: other}}
    return rows
