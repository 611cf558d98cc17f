"""One HTML file that holds a script, every module that it imports, its styles and its data."""

import base64
import json
import re
from collections.abc import Sequence
from html import escape
from pathlib import Path

from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.storage import digest

FRONTEND = Path(__file__).parent / "frontend"
_IMPORT = re.compile(r'from "(\.[^"]*/([^"/]+\.js))"')
_DATA = '<script type="application/json" id="content">'


def _modules(file: Path, found: dict[str, str]) -> dict[str, str]:
    """Each as a data URL under its file's name, which must be unique."""
    if file.name not in found:
        source = file.read_text(encoding="utf-8")
        found[file.name] = (
            "data:text/javascript;base64," + base64.b64encode(_IMPORT.sub(r'from "\2"', source).encode()).decode()
        )
        for path, _ in _IMPORT.findall(source):
            _modules(file.parent / path, found)
    return found


def bundled(title: str, script: Path, styles: Sequence[Path] = (), content: Json | None = None, plain: str = "") -> str:
    """A page with no `content` gets its data from its own server, and may ask no other. `plain` needs no script."""
    imports = json.dumps({"imports": _modules(script, {})})
    data = json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")
    css = "".join(
        file.read_text(encoding="utf-8")
        for file in (FRONTEND / "vendor/uplot.css", FRONTEND / "style.css", FRONTEND / "data.css", *styles)
    )
    nonce = digest([imports, data])[:32]
    policy = (
        f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'"
    )
    policy += "; connect-src 'self'" * (content is None)
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<link rel="icon" href="data:,">
<title>{escape(title)}</title>
<style>{css}</style>
<noscript>{escape(plain)} This page needs JavaScript.</noscript>
<div id="app"></div>
{_DATA}{data}</script>
<script type="importmap" nonce="{nonce}">{imports}</script>
<script type="module" nonce="{nonce}">import "{script.name}";</script>
</html>
"""


def content_of(page: str) -> str:
    """The JSON that `bundled` put in a page; empty if it holds none."""
    return page.partition(_DATA)[2].partition("</script>")[0]
