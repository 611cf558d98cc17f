// The 3D view, and the player that ties it to the plots' cursor.
import { figureOf } from "./figure.js";
import { colour, useDark } from "./parts.js";
import { html, useEffect, useRef, useState } from "./vendor/preact.js";
import {
  AmbientLight,
  Box3,
  Color,
  DirectionalLight,
  DoubleSide,
  GridHelper,
  MeshLambertMaterial,
  OrbitControls,
  PerspectiveCamera,
  Scene,
  SVGRenderer,
  Vector3,
  WebGLRenderer,
} from "./vendor/three.js";

/** Without WebGL, as on some remote desktops, the same scene is drawn as SVG. */
function newRenderer() {
  const canvas = document.createElement("canvas");
  const context = canvas.getContext("webgl2", { antialias: true });
  if (!context) return new SVGRenderer();
  const renderer = new WebGLRenderer({ canvas, context });
  renderer.setPixelRatio(devicePixelRatio);
  return renderer;
}

function material(tone, opacity = 1) {
  const transparent = opacity < 1;
  return new MeshLambertMaterial({
    color: colour(tone),
    opacity,
    transparent,
    depthWrite: !transparent,
    side: DoubleSide,
  });
}

/** A grid on the surface if there is one, and otherwise below the robot. */
function floor(box, up, surface) {
  const [centre, size] = [box.getCenter(new Vector3()), box.getSize(new Vector3())];
  const normal = surface ? new Vector3().fromArray(surface.normal) : up;
  const height = surface
    ? centre.clone().sub(new Vector3().fromArray(surface.point)).dot(normal)
    : Math.abs(size.dot(up)) / 2;
  const grid = new GridHelper(1.8 * size.length(), 12);
  grid.material.setValues({ vertexColors: false, color: colour(surface ? "test" : "line") });
  grid.position.copy(centre).addScaledVector(normal, -height);
  grid.quaternion.setFromUnitVectors(new Vector3(0, 1, 0), normal);
  return grid;
}

function stage(holder, scene, ghosts, surface, posesAt) {
  const [world, renderer, camera] = [new Scene(), /** @type {Json} */ (newRenderer()), new PerspectiveCamera(32)];
  const figures = { measured: figureOf(scene.links, material("robot"), material("hinge")) };
  for (const tone of ghosts) figures[tone] = figureOf(scene.links, material(tone, 0.4), material(tone, 0.4));
  const place = (time) => {
    const poses = posesAt?.(time);
    for (const [name, figure] of poses ? Object.entries(figures) : []) figure.pose(poses[name], poses.base);
    return poses;
  };
  const stands = place(0)?.base;
  const box = new Box3().setFromObject(figures.measured.root);
  const [up, size] = [new Vector3().fromArray(stands ? [0, 0, 1] : scene.up), box.getSize(new Vector3()).length() || 1];
  const brightness = renderer instanceof SVGRenderer ? 0.4 : 1.5;
  const light = new DirectionalLight(0xffffff, 1.2 * brightness);
  world.background = new Color(colour("sunken"));
  world.add(
    floor(box, up, surface),
    light,
    new AmbientLight(renderer instanceof SVGRenderer ? 0x999999 : 0xffffff, brightness),
  );
  world.add(...Object.values(figures).map((figure) => figure.root));
  const side = Math.abs(up.z) > 0.7 ? new Vector3(1.5, -1.7, 0) : new Vector3(1.5, 0, 1.7);
  camera.up.copy(up);
  camera.position.copy(box.getCenter(new Vector3())).addScaledVector(side.addScaledVector(up, 0.9), size);
  Object.assign(camera, { near: size / 50, far: size * 50 });
  const controls = new OrbitControls(camera, holder.appendChild(renderer.domElement));
  box.getCenter(controls.target);
  controls.update();

  let waiting = 0;
  const draw = () => {
    waiting ||= requestAnimationFrame(() => {
      waiting = 0;
      light.position
        .copy(camera.position)
        .sub(controls.target)
        .addScaledVector(up, 2 * size);
      renderer.render(world, camera);
    });
  };
  const resizing = new ResizeObserver(() => {
    renderer.setSize(holder.clientWidth, holder.clientHeight);
    camera.aspect = holder.clientWidth / holder.clientHeight || 1;
    camera.updateProjectionMatrix();
    draw();
  });
  controls.addEventListener("change", draw);
  resizing.observe(holder);
  const end = () => {
    cancelAnimationFrame(waiting);
    resizing.disconnect();
    controls.dispose();
    renderer.dispose?.();
    renderer.domElement.remove();
  };
  return { end, show: (time) => place(time) && draw() };
}

/**
 * `posesAt(time)` gives joint positions by name for `measured` and for each ghost, and maybe a `base`.
 * @param {{scene: Json, cursor?: Cursor, posesAt?: Function, ghosts?: string[], surface?: Json}} props
 */
export function RobotView({ scene, cursor, posesAt, ghosts = [], surface }) {
  const [holder, shown, latest] = /** @type {Json[]} */ ([useRef(null), useRef(null), useRef(null)]);
  const dark = useDark();
  latest.current = posesAt;
  useEffect(() => {
    shown.current = stage(holder.current, scene, ghosts, surface, (time) => latest.current?.(time));
    return shown.current.end;
  }, [scene, ghosts.join(), surface, dark]);
  useEffect(
    () => cursor?.follow(() => shown.current.show(cursor.time)),
    [scene, ghosts.join(), surface, dark, posesAt],
  );
  return html`<div class="viewer" ref=${holder} role="img" aria-label="The robot in 3D. Drag to turn it."></div>`;
}

/** Plays the range in real time, over and over. `frameAt` gives the time of the pose that is drawn at a time.
 * @param {{cursor: Cursor, range: Span, frameAt?: (time: number) => number}} props */
export function Player({ cursor, range: [start, end], frameAt = (time) => time }) {
  const [playing, setPlaying] = useState(false);
  const [time, setTime] = useState(cursor.time);
  useEffect(() => cursor.follow(() => setTime(cursor.time)), [cursor]);
  useEffect(() => {
    if (!(cursor.time >= start && cursor.time <= end)) cursor.set(start);
    if (!playing) return;
    let [last, frame] = [performance.now(), 0];
    const advance = () => {
      const next = cursor.time + (performance.now() - last) / 1000;
      last = performance.now();
      cursor.set(next > end ? start : next);
      frame = requestAnimationFrame(advance);
    };
    advance();
    return () => cancelAnimationFrame(frame);
  }, [playing, start, end]);
  return html`<div class="row player">
    <button onClick=${() => setPlaying(!playing)}>${playing ? "Pause" : "Play"}</button>
    <input class="grow" type="range" aria-label="Time" min=${start} max=${end} step="any" value=${time}
      onInput=${(event) => cursor.set(Number(event.target.value))} />
    <span class="muted clock" title="The time of the pose that is drawn">${frameAt(time).toFixed(2)} s</span>
  </div>`;
}
