"""Tendons and equality constraints of a compiled MJCF, as `Coupling`s."""

from collections.abc import Iterator
from typing import Any

import mujoco

from sysid_pipeline.assets.mjcf.names import body_name, joint_name, joints_above, joints_between
from sysid_pipeline.model.robot import Coupling
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.storage import plain

_WRAP, _EQUALITY = mujoco.mjtWrap, mujoco.mjtEq


def _element(section: str, tag: str, attributes: Json, children: list[Json] | None = None) -> Json:
    return {"section": section, "tag": tag, "attributes": plain(attributes), "children": children or []}


def _site(model: Any, site: int) -> Json:
    attributes = {"name": f"site{site}", "pos": model.site_pos[site], "quat": model.site_quat[site]}
    return _element("site", "site", attributes) | {"link": body_name(model, model.site_bodyid[site])}


def tendon_coupling(model: Any, tendon: int) -> Coupling:
    """One tendon, with the joints that it acts on."""
    description = f"tendon '{model.tendon(tendon).name or tendon}'"
    wraps = range(model.tendon_adr[tendon], model.tendon_adr[tendon] + model.tendon_num[tendon])
    attributes = {
        "name": f"tendon{tendon}",
        "limited": "true" if model.tendon_limited[tendon] else "false",
        "springlength": model.tendon_lengthspring[tendon],
        "solreflimit": model.tendon_solref_lim[tendon],
        "solimplimit": model.tendon_solimp_lim[tendon],
        "solreffriction": model.tendon_solref_fri[tendon],
        "solimpfriction": model.tendon_solimp_fri[tendon],
    }
    for name in ("range", "margin", "stiffness", "damping", "frictionloss", "armature"):
        attributes[name] = getattr(model, f"tendon_{name}")[tendon]
    if model.wrap_type[wraps[0]] == int(_WRAP.mjWRAP_JOINT):
        terms = {joint_name(model, model.wrap_objid[wrap]): model.wrap_prm[wrap] for wrap in wraps}
        children = [_element("", "joint", {"joint": name, "coef": coefficient}) for name, coefficient in terms.items()]
        return Coupling(description, tuple(terms), (_element("tendon", "fixed", attributes, children),))
    sites = [model.wrap_objid[wrap] for wrap in wraps if model.wrap_type[wrap] == int(_WRAP.mjWRAP_SITE)]
    joints = tuple(sorted(joints_between(model, [model.site_bodyid[site] for site in sites])))
    if len(sites) < len(wraps):
        return Coupling(f"{description}, which wraps a geom or has a pulley", joints)
    path = [_element("", "site", {"site": f"site{site}"}) for site in sites]
    return Coupling(
        description, joints, (*(_site(model, site) for site in sites), _element("tendon", "spatial", attributes, path))
    )


def _equality(model: Any, index: int) -> Coupling:
    description = f"equality constraint '{model.equality(index).name or index}'"
    kind, data = model.eq_type[index], model.eq_data[index]
    ends = [int(end) for end in (model.eq_obj1id[index], model.eq_obj2id[index]) if end >= 0]
    attributes: Json = {"solref": model.eq_solref[index], "solimp": model.eq_solimp[index]}
    needs: list[Json] = []
    if kind == int(_EQUALITY.mjEQ_JOINT):
        tag = "joint"
        joints = {joint_name(model, end) for end in ends}
        attributes |= {"polycoef": data[:5]} | {f"joint{n}": joint_name(model, end) for n, end in enumerate(ends, 1)}
    elif kind == int(_EQUALITY.mjEQ_TENDON):
        tendons = [tendon_coupling(model, end) for end in ends]
        tag = "tendon"
        joints = {name for tendon in tendons for name in tendon.joints}
        needs = [element for tendon in tendons for element in tendon.elements]
        attributes |= {"polycoef": data[:5]} | {f"tendon{n}": f"tendon{end}" for n, end in enumerate(ends, 1)}
    elif kind in (int(_EQUALITY.mjEQ_CONNECT), int(_EQUALITY.mjEQ_WELD)):
        tag = "connect" if kind == int(_EQUALITY.mjEQ_CONNECT) else "weld"
        if model.eq_objtype[index] == int(mujoco.mjtObj.mjOBJ_SITE):
            joints = joints_between(model, [model.site_bodyid[end] for end in ends])
            needs = [_site(model, end) for end in ends]
            attributes |= {f"site{n}": f"site{end}" for n, end in enumerate(ends, 1)}
        else:
            joints = joints_between(model, ends)
            attributes |= {"anchor": data[:3]} | {f"body{n}": body_name(model, end) for n, end in enumerate(ends, 1)}
            attributes |= {"relpose": data[3:10], "torquescale": data[10]} if tag == "weld" else {}
    else:
        return Coupling(f"{description} on a flex", _all_joints(model))
    return Coupling(description, tuple(sorted(joints)), (*needs, _element("equality", tag, attributes)))


def _all_joints(model: Any) -> tuple[str, ...]:
    return tuple(sorted({name for body in range(model.nbody) for name in joints_above(model, body)}))


def couplings(model: Any) -> Iterator[Coupling]:
    """Everything in a compiled model that goes beyond a tree."""
    for tendon in range(model.ntendon):
        passive = ("limited", "stiffness", "damping", "frictionloss", "armature")
        if any(getattr(model, f"tendon_{name}")[tendon] for name in passive):
            yield tendon_coupling(model, tendon)
    for index in range(model.neq):
        if model.eq_active0[index]:
            yield _equality(model, index)
    if model.opt.density or model.opt.viscosity:
        yield Coupling("fluid forces (option density and viscosity)", _all_joints(model))
    if model.nflex:
        yield Coupling("deformable (flex) bodies", _all_joints(model))
