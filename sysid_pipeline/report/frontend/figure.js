// A robot as three.js objects, posed by its joints.
import { bytes } from "./format.js";
import {
  BoxGeometry,
  BufferAttribute,
  BufferGeometry,
  CapsuleGeometry,
  CylinderGeometry,
  Group,
  Matrix4,
  Mesh,
  SphereGeometry,
  Vector3,
} from "./vendor/three.js";

const vector = (numbers) => new Vector3().fromArray(numbers);
const matrix = (rows) => new Matrix4().fromArray(rows).transpose();

function geometryOf({ kind, size, pose, vertices, faces }) {
  if (kind === "mesh") {
    const indexed = new BufferGeometry().setAttribute(
      "position",
      new BufferAttribute(new Float32Array(bytes(vertices)), 3),
    );
    const flat = indexed.setIndex(new BufferAttribute(new Uint32Array(bytes(faces)), 1)).toNonIndexed();
    flat.computeVertexNormals();
    return flat;
  }
  const [a, b = a, c = a] = size;
  const made = {
    box: () => new BoxGeometry(2 * a, 2 * b, 2 * c),
    capsule: () => new CapsuleGeometry(a, 2 * b, 4, 14).rotateX(Math.PI / 2),
    cylinder: () => new CylinderGeometry(a, a, 2 * b, 18).rotateX(Math.PI / 2),
  }[kind];
  return (made?.() ?? new SphereGeometry(1, 16, 10).scale(a, b, c)).applyMatrix4(matrix(pose));
}

function rod(from, to, geometry, material) {
  const mesh = new Mesh(geometry, material);
  mesh.position.lerpVectors(from, to, 0.5);
  mesh.quaternion.setFromUnitVectors(new Vector3(0, 1, 0), to.clone().sub(from).normalize());
  return mesh;
}

/** For each link, its joint and the points that it reaches: its children's joints, or else past its centre of mass. */
function skeleton(links) {
  const anchor = (link) => vector(link.joint?.anchor ?? [0, 0, 0]);
  return links.map((link, index) => {
    const ends = links
      .filter((each) => each.parent === index)
      .map((each) => anchor(each).applyMatrix4(matrix(each.pose)));
    return { from: anchor(link), ends: ends.length ? ends : [vector(link.centre).multiplyScalar(2).sub(anchor(link))] };
  });
}

/** `pose` takes joint positions by name, and for a robot that stands, its base's x, y, z, yaw, pitch and roll.
 * @param {Json[]} links @param {Json} body a material @param {Json} hinge a material */
export function figureOf(links, body, hinge) {
  const [root, groups, bones] = [new Group(), links.map(() => new Group()), skeleton(links)];
  const lengths = bones.flatMap(({ from, ends }) => ends.map((end) => end.distanceTo(from)));
  const radius = 0.11 * Math.max(...lengths, 0.02);
  links.forEach((link, index) => {
    const [group, { from, ends }] = [groups[index], bones[index]];
    group.matrixAutoUpdate = false;
    (groups[link.parent] ?? root).add(group);
    for (const part of link.parts) group.add(new Mesh(geometryOf(part), body));
    if (link.parts.length) return;
    for (const end of ends.filter((each) => each.distanceTo(from) > radius / 2)) {
      group.add(rod(from, end, new CapsuleGeometry(0.7 * radius, end.distanceTo(from), 3, 12), body));
    }
    if (link.joint) {
      const half = vector(link.joint.axis).multiplyScalar(radius);
      group.add(
        rod(from.clone().sub(half), half.add(from), new CylinderGeometry(radius, radius, 2.2 * radius, 16), hinge),
      );
    }
  });

  function pose(positions, base) {
    links.forEach(({ pose: rows, joint }, index) => {
      const own = groups[index].matrix.copy(matrix(rows));
      if (!joint) return;
      const value = Math.abs(positions[joint.name]) < 1e3 ? positions[joint.name] : joint.rest;
      const [along, anchor] = [vector(joint.axis), vector(joint.anchor)];
      const motion = joint.prismatic ? new Matrix4() : new Matrix4().makeRotationAxis(along, value);
      const shift = joint.prismatic ? along.multiplyScalar(value) : anchor.clone().sub(anchor.applyMatrix4(motion));
      own.multiply(motion.setPosition(shift));
    });
    if (base) {
      root.position.fromArray(base);
      root.rotation.set(base[5], base[4], base[3], "ZYX");
      groups[0].matrix.identity();
    }
    root.updateMatrixWorld(true);
  }
  pose({}, null);
  return { root, pose };
}
