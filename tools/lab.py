"""Drive a real JupyterLab in Chromium, for the browser tests and the benchmarks."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from playwright.sync_api import Browser, Locator, Page, sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
TIMEOUT_MS = 120_000
BASE_SETTINGS = {"apputils-extension/notification": '{"fetchNews": "false"}'}
# Render every cell, not only those in view, so that they can all be found.
TEST_SETTINGS = {"notebook-extension/tracker": '{"windowingMode": "none"}'}
IS_READY = """() => !document.querySelector("#jupyterlab-splash")
    && window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === "idle"
"""
SHUT_DOWN_KERNEL = "() => jupyterapp.shell.currentWidget.sessionContext.shutdown()"
# `kernel.status` ignores widget messages, so the page follows every status message itself.
TRACK_KERNEL = """() => {
    Object.assign(window, {isKernelBusy: false, lastMessageTime: 0})
    const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel
    kernel.anyMessage.connect((sender, {msg}) => {
        lastMessageTime = performance.now()
        if (msg.header.msg_type === "status") isKernelBusy = msg.content.execution_state !== "idle"
    })
}"""
WAIT_UNTIL_IDLE = """async ([quietMs, timeoutMs]) => {
    const start = performance.now()
    while (isKernelBusy || performance.now() - Math.max(start, lastMessageTime) < quietMs) {
        if (performance.now() - start > timeoutMs) throw new Error("The kernel is still busy.")
        await new Promise(resolve => setTimeout(resolve, 50))
    }
}"""


def find_browser() -> str | None:
    """Return the executable in LRKIT_BROWSER, or else Chromium or Chrome on the PATH."""
    return os.environ.get("LRKIT_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)


@contextmanager
def launch_browser() -> Iterator[Browser]:
    """Yield a headless Chromium."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser(), args=["--disable-quic"])


def list_figure_cells(chapters: Iterable[Path], setup: str) -> list[str]:
    """Return the code cells of a notebook that contains only the figures of `chapters`.

    `setup` is code that defines `show_figure(live)`, which is called for each figure.
    """
    root = str(Path(__file__).resolve().parents[1])
    imports = f"import pathlib, sys\nsys.path.insert(0, {root!r})\nfrom tools import course\n"
    loop = "for shown in course.collect_figures(pathlib.Path({!r})):\n    show_figure(shown.live)"
    return [imports + setup, *(loop.format(str(path)) for path in chapters)]


@dataclass
class Lab:
    """One open notebook."""

    page: Page

    def execute_command(self, name: str, wait: bool = False) -> None:
        """Execute a JupyterLab command. If `wait` is true, block until it has completed."""
        call = "await jupyterapp.commands.execute" if wait else "jupyterapp.commands.execute"
        self.page.evaluate(f"async name => {{ {call}(name) }}", name)

    def run_all_cells(self) -> None:
        """Run every cell, and wait until the last has finished."""
        self.execute_command("notebook:run-all-cells", wait=True)

    def find_cell(self, text: str) -> Locator:
        """Return the last code cell whose source contains `text`, scrolled into view."""
        source = self.page.locator(".jp-InputArea-editor", has_text=text)
        cell = self.page.locator(".jp-CodeCell", has=source).last
        cell.scroll_into_view_if_needed()
        return cell

    def find_figure(self, text: str) -> Locator:
        """Return the live figure of `find_cell(text)`, after `scroll_to_figure`."""
        figure = self.find_cell(text).locator(".lrkit-figure")
        self.scroll_to_figure(figure)
        return figure

    def scroll_to_figure(self, figure: Locator) -> None:
        """Scroll a live figure into view, and wait until it has adapted to its space."""
        figure.locator(".lrkit-image").wait_for()
        figure.evaluate("figure => figure.scrollIntoView({block: 'center'})")
        self.wait_until_idle()
        figure.evaluate("figure => figure.scrollIntoView({block: 'center'})")

    def wait_until_idle(self, quiet_ms: int = 400) -> None:
        """Wait until the kernel is idle and has exchanged no message for `quiet_ms`."""
        self.page.evaluate(WAIT_UNTIL_IDLE, [quiet_ms, TIMEOUT_MS])

    def read_pixels(self, figure: Locator) -> str:
        """Return the image of a live figure as a data URL, once the kernel is idle."""
        self.wait_until_idle()
        return figure.locator(".lrkit-image").evaluate(
            """async image => {
                await image.decode()
                const canvas = document.createElement("canvas")
                Object.assign(canvas, {width: image.naturalWidth, height: image.naturalHeight})
                canvas.getContext("2d").drawImage(image, 0, 0)
                return canvas.toDataURL()
            }"""
        )

    def close_notebook(self) -> None:
        """Shut the kernel down, and close the page."""
        self.page.evaluate(SHUT_DOWN_KERNEL)
        self.page.context.close()


@dataclass
class Server:
    """A running JupyterLab, whose root is `directory`."""

    url: str
    token: str
    directory: Path

    def make_notebook_url(self, path: str) -> str:
        """Return a URL that opens `path` in a new workspace."""
        return f"{self.url}/lab/workspaces/{secrets.token_hex(4)}/tree/{path}?token={self.token}"

    def open_notebook(
        self, browser: Browser, path: str, size: tuple[int, int] = (1366, 768), **options: Any
    ) -> Lab:
        """Open `path` in a new browser context, to which `options` are passed."""
        context = browser.new_context(viewport={"width": size[0], "height": size[1]}, **options)
        page = context.new_page()
        page.set_default_timeout(TIMEOUT_MS)
        page.goto(self.make_notebook_url(path))
        page.wait_for_function(IS_READY)
        page.evaluate(TRACK_KERNEL)
        return Lab(page)

    def write_notebook(self, path: str, sources: Iterable[str]) -> None:
        """Create a notebook at `path`, with one code cell for each of `sources`."""
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
        nbformat.write(notebook, self.directory / path)


@contextmanager
def start_server(
    source_directory: Path, settings: dict[str, str] = TEST_SETTINGS
) -> Iterator[Server]:
    """Yield JupyterLab on loopback. It serves a temporary copy of `source_directory`.

    `settings` maps a JupyterLab plugin's name to its user settings, as JSON.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary_directory:
        home = Path(temporary_directory)
        shutil.copytree(source_directory, home / "work")
        for name, text in (BASE_SETTINGS | settings).items():
            setting = home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
            setting.parent.mkdir(parents=True)
            setting.write_text(text)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        token = secrets.token_hex(16)
        command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"]
        command += ["--ip=127.0.0.1", f"--port={port}", "--expose-app-in-browser"]
        command += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
        command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
        environment = os.environ | {
            "JUPYTER_TOKEN": token,
            "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
            "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
        }
        log = home / "server.log"
        with log.open("w") as file:
            server = subprocess.Popen(command, cwd=home / "work", env=environment, stderr=file)
        try:
            _wait_for_port(server, port, log)
            yield Server(f"http://127.0.0.1:{port}", token, home / "work")
        finally:
            server.terminate()
            server.wait()


def _wait_for_port(server: subprocess.Popen[bytes], port: int, log: Path) -> None:
    deadline = time.monotonic() + TIMEOUT_MS / 1000
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    raise RuntimeError(f"JupyterLab did not start:\n{log.read_text()}")
