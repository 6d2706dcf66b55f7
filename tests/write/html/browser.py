"""Drives headless Chromium through its DevTools protocol, over a pair of pipes."""

import base64
import json
import os
import select
import signal
from pathlib import Path
from typing import Any

TIMEOUT_SECONDS = 120
CONTROL, SHIFT = 2, 8
# The browser acts on these keys itself only if it is told their codes.
KEY_CODES = {"Tab": 9, "Enter": 13, " ": 32}
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--remote-debugging-pipe",
]

Message = dict[str, Any]


class Browser:
    def __init__(self, program: str, profile: Path) -> None:
        flags = [*FLAGS, f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        its_input, self._commands = os.pipe()
        self._replies, its_output = os.pipe()
        # Chromium reads descriptor 3 and writes descriptor 4.
        actions = [
            (os.POSIX_SPAWN_DUP2, its_input, 3),
            (os.POSIX_SPAWN_DUP2, its_output, 4),
            (os.POSIX_SPAWN_OPEN, 2, str(profile / "log"), os.O_WRONLY | os.O_CREAT, 0o600),
        ]
        self._pid = os.posix_spawn(program, [program, *flags], os.environ, file_actions=actions)
        os.close(its_input)
        os.close(its_output)
        self._unread = b""
        self._last_id = 0
        self.events: list[Message] = []

    def _receive(self) -> Message:
        while b"\0" not in self._unread:
            if not select.select([self._replies], [], [], TIMEOUT_SECONDS)[0]:
                raise TimeoutError("Chromium does not answer")
            chunk = os.read(self._replies, 1 << 20)
            if not chunk:
                raise ConnectionError("Chromium has exited")
            self._unread += chunk
        text, _, self._unread = self._unread.partition(b"\0")
        message: Message = json.loads(text)
        return message

    def call(self, method: str, session: str | None = None, **params: object) -> Message:
        self._last_id += 1
        command = {"id": self._last_id, "method": method, "params": params}
        if session:
            command["sessionId"] = session
        os.write(self._commands, json.dumps(command).encode() + b"\0")
        while (message := self._receive()).get("id") != self._last_id:
            self.events.append(message)
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        result: Message = message["result"]
        return result

    def wait_for(self, method: str) -> None:
        while not any(event.get("method") == method for event in self.events):
            self.events.append(self._receive())

    def close(self) -> None:
        os.kill(self._pid, signal.SIGTERM)
        os.waitpid(self._pid, 0)
        os.close(self._commands)
        os.close(self._replies)


class Page:
    """A tab. Each action returns once the page has drawn its result."""

    def __init__(
        self, browser: Browser, path: Path, size: tuple[int, int] = (1200, 700), dark: bool = False
    ) -> None:
        self._browser = browser
        self.url = path.as_uri()
        self._target = browser.call("Target.createTarget", url="about:blank")["targetId"]
        attached = browser.call("Target.attachToTarget", targetId=self._target, flatten=True)
        self._session = attached["sessionId"]
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.resize(*size)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.call("Emulation.setEmulatedMedia", features=[scheme])
        browser.events.clear()
        self.call("Page.navigate", url=self.url)
        browser.wait_for("Page.loadEventFired")
        self.settle()

    def call(self, method: str, **params: object) -> Message:
        return self._browser.call(method, self._session, **params)

    def evaluate(self, script: str) -> Any:
        reply = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in reply:
            raise RuntimeError(f"{script}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def settle(self) -> None:
        self.evaluate("new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))")

    def resize(self, width: int, height: int, scale: float = 1) -> None:
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=scale,
            mobile=False,
        )
        self.settle()

    def texts(self, selector: str) -> list[str]:
        """The text of each visible element that matches."""
        elements = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return list(self.evaluate(f"{elements}.filter(e => e.offsetWidth).map(e => e.textContent)"))

    def text(self, selector: str) -> str:
        return "".join(self.texts(selector))

    def facts(self, selector: str) -> dict[str, str]:
        return dict(zip(self.texts(f"{selector} dt"), self.texts(f"{selector} dd"), strict=True))

    def box(self, selector: str) -> dict[str, float]:
        found = f"document.querySelector({json.dumps(selector)})"
        return dict(self.evaluate(f"{found}.getBoundingClientRect().toJSON()"))

    def _mouse(self, action: str, x: float, y: float, **params: object) -> None:
        self.call("Input.dispatchMouseEvent", type=action, x=x, y=y, **params)
        self.settle()

    def hover(self, x: float, y: float) -> None:
        self._mouse("mouseMoved", x, y)

    def click_at(self, x: float, y: float, times: int = 1) -> None:
        for count in range(1, times + 1):
            for action in "mousePressed", "mouseReleased":
                self._mouse(action, x, y, button="left", clickCount=count)

    def click(self, selector: str) -> None:
        box = self.box(selector)
        self.click_at(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def drag(self, x: float, to_x: float, y: float, modifiers: int = 0) -> None:
        for action, at in ("mousePressed", x), ("mouseMoved", to_x), ("mouseReleased", to_x):
            self._mouse(action, at, y, button="left", modifiers=modifiers)

    def wheel(self, x: float, y: float, turn: float, modifiers: int = 0) -> None:
        self._mouse("mouseWheel", x, y, deltaX=0, deltaY=turn, modifiers=modifiers)

    def press(self, *keys: str, modifiers: int = 0) -> None:
        """Presses each key: a character, or a name such as Enter."""
        for key in keys:
            text = key if len(key) == 1 else "\r" if key == "Enter" else ""
            event = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0)}
            self.call(
                "Input.dispatchKeyEvent", type="keyDown", text=text, modifiers=modifiers, **event
            )
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)
        self.settle()

    def screenshot(self) -> bytes:
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def _events(self, method: str) -> list[Message]:
        return [
            event["params"]
            for event in self._browser.events
            if event.get("method") == method and event.get("sessionId") == self._session
        ]

    def complaints(self) -> list[Message]:
        """Exceptions, console messages and breaches of the page's policy."""
        methods = "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"
        return [event for method in methods for event in self._events(method)]

    def requests(self) -> list[str]:
        urls = (event["request"]["url"] for event in self._events("Network.requestWillBeSent"))
        return [url for url in urls if not url.startswith("data:")]

    def close(self) -> None:
        self._browser.call("Target.closeTarget", targetId=self._target)
