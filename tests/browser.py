"""Looking at a report in a real browser."""

import html
import json
import os
import shutil
import subprocess

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


def browse(page, script, folder):
    """Run a script at the end of a page, and return what it has pushed onto `seen`."""
    ending = 'document.body.textContent = "SEEN" + JSON.stringify(seen) + "SEEN";'
    copy = folder / "page.html"
    copy.write_text(
        page.read_text().replace("</body>", f"<script>const seen = [];{script}{ending}</script>")
    )
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --dump-dom"
    if os.geteuid() == 0:
        flags += " --no-sandbox"
    command = [CHROMIUM, *flags.split(), f"--user-data-dir={folder / 'browser'}", copy.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    return json.loads(html.unescape(dom.split("SEEN")[1]))
