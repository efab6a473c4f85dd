"""A Chromium tab that is driven over the DevTools protocol, with no domain enabled.

Playwright records every websocket message and image request. During a drag that takes a fifth of
the CPU time, which a benchmark would attribute to the figure.
"""

import itertools
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.request import urlopen

import websocket

from tools import lab

KEY_CODES = {"Home": 36, "ArrowLeft": 37, "ArrowRight": 39}
POLL_SECONDS = 0.1


class Tab:
    def __init__(self, connection: websocket.WebSocket) -> None:
        self._connection = connection
        self._ids = itertools.count()

    def send_command(self, method: str, **parameters: Any) -> Any:
        self._connection.send(
            json.dumps({"id": next(self._ids), "method": method, "params": parameters})
        )
        while "id" not in (reply := json.loads(self._connection.recv())):
            pass
        if "error" in reply or "exceptionDetails" in reply["result"]:
            raise RuntimeError(f"{method} failed: {reply}")
        return reply["result"]

    def call_function(self, function: str, *arguments: Any) -> Any:
        """Return the awaited result of the JavaScript expression `function`, called in the page."""
        expression = f"({function})(...{json.dumps(arguments)})"
        options = {"awaitPromise": True, "returnByValue": True}
        reply = self.send_command("Runtime.evaluate", expression=expression, **options)
        return reply["result"].get("value")

    def wait_until(self, predicate: str) -> None:
        """Wait until the JavaScript function `predicate` returns true."""
        deadline = time.monotonic() + lab.TIMEOUT_MS / 1000
        while not self.call_function(predicate):
            if time.monotonic() > deadline:
                raise TimeoutError(predicate)
            time.sleep(POLL_SECONDS)

    def press_key(self, key: str) -> None:
        for kind in ("rawKeyDown", "keyUp"):
            self.send_command(
                "Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=KEY_CODES[key]
            )

    def send_mouse_event(self, kind: str, x: float, y: float) -> None:
        """Send "mousePressed", "mouseMoved" or "mouseReleased", for the left button."""
        buttons = {"button": "left", "buttons": int(kind != "mouseReleased"), "clickCount": 1}
        self.send_command("Input.dispatchMouseEvent", type=kind, x=x, y=y, **buttons)


@contextmanager
def open_tab(url: str, width: int, height: int) -> Iterator[Tab]:
    """Yield the tab of a new headless Chromium, after navigating to `url`."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile_directory:
        command = [str(lab.find_browser()), "--headless", "--remote-debugging-port=0"]
        command += [f"--user-data-dir={profile_directory}", "--no-first-run", "--disable-quic"]
        command += ["--disable-background-networking", "--disable-component-update"]
        command += ["--disable-sync", "--disable-extensions", "--disable-gpu", "about:blank"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")  # Chromium does not start as root without it
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as browser:
            try:
                address = _find_tab_address(browser, Path(profile_directory))
                with closing(websocket.create_connection(address, suppress_origin=True)) as socket:
                    tab = Tab(socket)
                    size = {"width": width, "height": height, "deviceScaleFactor": 1}
                    tab.send_command("Emulation.setDeviceMetricsOverride", mobile=False, **size)
                    tab.send_command("Emulation.setFocusEmulationEnabled", enabled=True)
                    tab.send_command("Page.navigate", url=url)
                    yield tab
            finally:
                browser.terminate()


def _find_tab_address(browser: subprocess.Popen[bytes], profile_directory: Path) -> str:
    port_file = profile_directory / "DevToolsActivePort"
    while browser.poll() is None:
        time.sleep(POLL_SECONDS)
        if port_file.exists() and (lines := port_file.read_text().splitlines()):
            with urlopen(f"http://127.0.0.1:{lines[0]}/json") as response:
                for target in json.load(response):
                    if target["type"] == "page":
                        return target["webSocketDebuggerUrl"]
    raise RuntimeError(f"Chromium exited with status {browser.returncode}.")
