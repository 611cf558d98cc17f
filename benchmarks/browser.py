"""The guided page's server and a Chromium to look at it, for the benchmark and the tests."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
# Whether the page has the state as it is now, and waits for nothing more from the server.
IS_SETTLED = """async () => {
  const isBusy = () => document.querySelector("[aria-busy=true], .busy, .spinner, progress");
  if (isBusy()) return false;
  await (await import("server.js")).refresh();
  await new Promise((resolve) => setTimeout(resolve));
  return !isBusy();
}"""


class Served(NamedTuple):
    address: str
    process: "subprocess.Popen[str]"


@contextmanager
def serving(root: Path, *options: object, python: object = sys.executable) -> Iterator[Served]:
    command = [python, "-P", "-m", "sysid_pipeline", "ui", root, "--no-browser", *options]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Served(process.stdout.readline().strip(), process)
        finally:
            process.terminate()


@contextmanager
def chromium(*, webgl: bool = True) -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    flags = ["--disable-background-networking", "--disable-component-update", *["--disable-3d-apis"] * (not webgl)]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
