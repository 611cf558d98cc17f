// Stick figures of the measured, initial and fitted robot, in an orthographic view that dragging turns.
function startPlayer() {
  const canvas = byId("player"), slider = byId("frame");
  let yaw = 0.9, pitch = 0.35, clip, centre, radius, startedAt = null;

  function choose() {
    clip = data.chunks[byId("player-chunk").value].player;
    slider.max = clip.time.length - 1;
    const points = clip.figures.measured.concat(clip.surface || []).flat();
    const ranges = [0, 1, 2].map((axis) => extent(points.filter((_, index) => index % 3 === axis)));
    centre = ranges.map(([low, high]) => (low + high) / 2);
    radius = Math.hypot(...ranges.map(([low, high]) => high - low)) / 2;
    show();
  }

  function show() {
    const { pen, width, height } = surface(canvas), frame = Number(slider.value), scale = Math.min(width, height) / (2.1 * radius);
    const measured = clip.figures.measured[frame], magnify = Number(byId("magnify").value);
    const project = (point) => {
      const [x, y, z] = point.map((value, axis) => value - centre[axis]);
      const side = x * Math.cos(yaw) - y * Math.sin(yaw), depth = x * Math.sin(yaw) + y * Math.cos(yaw);
      return [width / 2 + scale * side, height / 2 - scale * (z * Math.cos(pitch) + depth * Math.sin(pitch))];
    };
    if (clip.surface) {
      stroke(pen, [...clip.surface, clip.surface[0]].map(project), "#8fb79a", 1);
      pen.fillStyle = "#dcefe1";
      pen.fill();
    }
    for (const [name, thickness] of [["measured", 7], ["before", 2.5], ["after", 2.5]]) {
      const place = (point) => project([0, 1, 2].map((axis) => {
        const truth = measured[3 * point + axis];
        return truth + magnify * (clip.figures[name][frame][3 * point + axis] - truth);
      }));
      for (const bone of data.bones) stroke(pen, bone.map(place), name === "measured" ? "#a9b1bd" : colours[name], thickness);
    }
    pen.fillStyle = "#667085";
    pen.fillText(`${clip.time[frame].toFixed(2)} s. Grey is measured, orange initial, blue fitted${clip.surface ? ", green the surface" : ""}. Drag to turn.`, 10, height - 10, width - 20);
  }

  function advance(now) {
    if (startedAt === null) return;
    const elapsed = (Math.max(now - startedAt, 0) / 1000) % (clip.time.at(-1) - clip.time[0] || 1);
    slider.value = clip.time.findLastIndex((time) => time - clip.time[0] <= elapsed);
    show();
    requestAnimationFrame(advance);
  }

  byId("play").onclick = () => {
    startedAt = startedAt === null ? performance.now() - 1000 * (clip.time[slider.value] - clip.time[0]) : null;
    byId("play").textContent = startedAt === null ? "Play" : "Pause";
    requestAnimationFrame(advance);
  };
  canvas.onpointermove = (event) => {
    if (!event.buttons) return;
    yaw += event.movementX / 100;
    pitch = Math.max(-1.5, Math.min(1.5, pitch + event.movementY / 100));
    show();
  };
  fillWithChunks("player-chunk", (chunk) => chunk.player);
  byId("player-chunk").onchange = choose;
  slider.oninput = byId("magnify").onchange = show;
  views.push(show);
  choose();
}

if (data.chunks.length) startPlayer();
