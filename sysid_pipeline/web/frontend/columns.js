// Which joint each column of a log is taken for, in every channel at once.

const BY_JOINT = ["unit", "scale", "offset"];

/** A channel's columns, with the joints that this mapping gives them. It may be newer than the `view` of the log.
 * @param {Json} view @param {Json} mapping @param {string} channel */
export function columnsOf(view, mapping, channel) {
  const columns = view.channel_columns[channel] ?? [];
  const stated = mapping[channel]?.joints ?? mapping.joints;
  const jointOf = (column, index) => {
    if (!Array.isArray(stated))
      return column.name && column.name in (stated ?? {}) ? stated[column.name] : column.joint;
    const isByPlace =
      stated.length === columns.length && !columns.some(({ name, by_name }) => by_name || stated.includes(name));
    return isByPlace ? stated[index] : column.joint;
  };
  return columns.map((column, index) => ({ ...column, joint: jointOf(column, index) }));
}

/** The `joints` of a mapping for these columns. A list cannot reorder columns that bear the joints' own names. */
function asSetting(columns, robotJoints) {
  const isByName = columns.some((column) => column.by_name || robotJoints.includes(column.name));
  return isByName
    ? Object.fromEntries(columns.map(({ name, joint }) => [name, joint]))
    : columns.map(({ joint }) => joint);
}

/** Settings by joint go with their columns, and those of a column that is left out go too. */
function moveSettings(entry, before, after) {
  for (const key of BY_JOINT.filter((name) => entry[name]?.constructor === Object)) {
    const moved = Object.entries(entry[key]).map(([joint, value]) => {
      const index = before.findIndex((column) => column.joint === joint);
      return [index < 0 ? joint : after[index].joint, value];
    });
    entry[key] = Object.fromEntries(moved.filter(([joint]) => joint));
  }
}

/**
 * The mapping in which the position's column `index`, and the columns that go with it in the other channels, are those of
 * `joint`, or are left out if that is null. Taking another column's joint exchanges the two.
 * @param {Json} view @param {Json} mapping @param {string[]} robotJoints @param {number} index @param {string | null} joint
 */
export function withJointOf(view, mapping, robotJoints, index, joint) {
  const positions = columnsOf(view, mapping, "position");
  const former = positions[index].joint;
  const reassigned = (columns) => {
    const byJoint = former ? columns.findIndex((column) => column.joint === former) : -1;
    const byName = columns.findIndex((column) => column.name && column.name === positions[index].name);
    const partner = [byJoint, byName, columns.length === positions.length ? index : -1].find((place) => place >= 0);
    return columns.map((column, place) => {
      if (place === partner) return { ...column, joint };
      return joint && column.joint === joint
        ? { ...column, joint: robotJoints.includes(former) ? former : null }
        : column;
    });
  };
  const next = structuredClone({ ...mapping, joints: asSetting(reassigned(positions), robotJoints) });
  for (const channel of Object.keys(view.channel_columns).filter((name) => next[name])) {
    const before = columnsOf(view, mapping, channel);
    const after = reassigned(before);
    if (!after.some((column) => column.joint)) continue; // a constant, or one column for every joint
    const setting = asSetting(after, robotJoints);
    next[channel].joints = JSON.stringify(setting) === JSON.stringify(next.joints) ? undefined : setting;
    moveSettings(next[channel], before, after);
  }
  return next;
}
