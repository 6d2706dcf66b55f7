"""Drives headless Firefox through Marionette, its own protocol, on a port of the loopback."""

import json
import os
import socket
import subprocess
import time
from pathlib import Path
from typing import Any

TIMEOUT_SECONDS = 120
ENTER = "\ue007"
PREFERENCES = {
    "marionette.port": 0,  # any that is free; Firefox then writes it to a file
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
    "app.normandy.enabled": False,
    "app.update.auto": False,
    "app.update.disabledForTesting": True,
    "extensions.update.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "browser.search.update": False,
    "browser.region.update.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.startup.page": 0,
    "dom.push.connection.enabled": False,
}


class Firefox:
    def __init__(self, program: str, profile: Path) -> None:
        lines = (f'user_pref("{name}", {json.dumps(to)});\n' for name, to in PREFERENCES.items())
        (profile / "user.js").write_text("".join(lines))
        with (profile / "log").open("w") as log:
            self._process = subprocess.Popen(
                [program, "--headless", "--marionette", "--no-remote", "--profile", profile],
                env={**os.environ, "HOME": str(profile), "MOZ_CRASHREPORTER_DISABLE": "1"},
                stdout=log,
                stderr=log,
            )
        try:
            address = "127.0.0.1", self._wait_for_port(profile / "MarionetteActivePort")
            with socket.create_connection(address, TIMEOUT_SECONDS) as connection:
                self._stream = connection.makefile("rwb")
            self._receive()
            self.call("NewSession")
            self.call("SetWindowRect", width=1200, height=800)
        except BaseException:
            self._stop()
            raise

    def _wait_for_port(self, path: Path) -> int:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not (path.exists() and path.read_text()):
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise ConnectionError(f"Firefox did not start: see {path.parent / 'log'}")
            time.sleep(0.05)
        return int(path.read_text())

    def _receive(self) -> Any:
        """A message is its size, a colon and JSON."""
        size = b""
        while (byte := self._stream.read(1)) != b":":
            if not byte:
                raise ConnectionError("Firefox has exited")
            size += byte
        return json.loads(self._stream.read(int(size)))

    def call(self, command: str, **params: object) -> Any:
        text = json.dumps([0, 1, f"WebDriver:{command}", params]).encode()
        self._stream.write(b"%d:%s" % (len(text), text))
        self._stream.flush()
        _, _, error, result = self._receive()
        if error:
            raise RuntimeError(f"{command}: {error['message']}")
        return result.get("value") if result else None

    def evaluate(self, expression: str) -> Any:
        """Its value, once the page has drawn itself."""
        frames = "new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))"
        return self.call("ExecuteScript", script=f"return {frames}.then(() => {expression})")

    def open(self, path: Path) -> None:
        self.call("Navigate", url=path.as_uri())
        self.evaluate(
            "(window.errors = []), addEventListener('error', e => errors.push(e.message))"
        )

    def texts(self, selector: str) -> list[str]:
        """The text of each visible element that matches."""
        elements = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return list(self.evaluate(f"{elements}.filter(e => e.offsetWidth).map(e => e.textContent)"))

    def _find(self, selector: str) -> str:
        (identity,) = self.call("FindElement", using="css selector", value=selector).values()
        return str(identity)

    def click(self, selector: str) -> None:
        self.call("ElementClick", id=self._find(selector))

    def type(self, selector: str, text: str) -> None:
        self.call("ElementSendKeys", id=self._find(selector), text=text)

    def _stop(self) -> None:
        self._process.terminate()
        self._process.wait()

    def close(self) -> None:
        self._stream.close()
        self._stop()
