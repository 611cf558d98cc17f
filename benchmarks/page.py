"""How soon the guided page opens, and answers a zoom, on a simulated hour of 12 joints at 1 kHz."""

import contextlib
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks import plain_mujoco as plain
from benchmarks.browser import chromium, serving
from benchmarks.harness import fastest, sysid

SAMPLES, JOINTS = 3_600_000, 12
# From a press on "Zoom in" to the frame that shows the new samples, in ms.
_ZOOM = """async () => {
  const [begun, detail] = [performance.now(), document.querySelector("#detail")];
  const frame = () => new Promise(requestAnimationFrame);
  document.querySelector('[aria-label="Zoom in"]').click();
  do await frame(); while (detail.textContent.startsWith("Loading"));
  await frame();
  return performance.now() - begun;
}"""


def write_log(path: Path) -> None:
    stamps = np.arange(SAMPLES) / 1000
    command = 0.3 * np.sin(stamps[:, None] * np.linspace(1, 4, JOINTS))
    position = np.roll(command, 20, axis=0) + np.random.default_rng(0).normal(0, 1e-4, command.shape)
    np.savez(path, time=stamps, position=position, position_command=command)


def watch_memory(server: psutil.Process, peaks: dict[str, float]) -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        while server.is_running():
            own, readers = server.memory_info().rss / 1e9, 0.0
            with contextlib.suppress(psutil.Error):
                readers = sum(each.memory_info().rss for each in server.children()) / 1e9
            peaks |= {"server": max(peaks["server"], own), "all": max(peaks["all"], own + readers)}
            time.sleep(0.05)


def opening(browser: Any, address: str, selector: str) -> tuple[float, Any]:
    page = browser.new_page(viewport={"width": 1280, "height": 860})
    return fastest(lambda: (page.goto(address), page.wait_for_selector(selector, timeout=300_000)), 1)[0], page


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        folder, peaks = Path(scratch), {"server": 0.0, "all": 0.0}
        (folder / "legs.xml").write_text(plain.legs_xml(JOINTS // 3))
        write_log(folder / "hour.npz")
        sysid("init", folder / "work", "--robot", folder / "legs.xml", "--train", folder / "hour.npz")
        with serving(folder / "work") as served:
            threading.Thread(target=watch_memory, args=(psutil.Process(served.process.pid), peaks), daemon=True).start()
            for label, step, selector in (
                ("the page opens on a new server", "robot", "table"),
                ("the log is first read and drawn", "data", "text=Thinned"),
                ("it is drawn again in a new tab", "data", "text=Thinned"),
            ):
                for earlier in browser.contexts:
                    earlier.close()
                seconds, page = opening(browser, f"{served.address}#{step}", selector)
                print(f"{label} in {seconds:.2f} s")
            page.get_by_text("Show all").click()
            zooms = []
            for _ in range(14):
                page.wait_for_timeout(1000)
                zooms.append(page.evaluate(_ZOOM))
            assert page.inner_text("#detail") == "Every sample is drawn"
        print(f"14 zooms to single samples, on 12 plots: median {np.median(zooms):.0f} ms, worst {max(zooms):.0f} ms")
        print(f"peak memory: {peaks['server']:.2f} GB in the server, {peaks['all']:.2f} GB with the log's reader")
