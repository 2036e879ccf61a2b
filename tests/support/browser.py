"""Headless Chromium, driven through its DevTools protocol on a pair of pipes."""
import base64
import json
import os
import shutil
import subprocess
import tempfile
import unittest

FLAGS = ["--headless", "--disable-gpu", "--enable-unsafe-swiftshader", "--disable-quic",
         "--no-first-run", "--disable-background-networking", "--disable-component-update",
         "--disable-sync", "--remote-debugging-pipe"]


class Browser:
    def __init__(self, width=1100, height=620):
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        if not program:
            raise unittest.SkipTest("chromium is not on PATH, and CHROMIUM is not set")
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        # Chromium reads commands from descriptor 3, and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", program, *FLAGS,
             *as_root, f"--user-data-dir={self.profile.name}", "about:blank"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.unread, self.events, self.session = b"", [], {}
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Network", "Log":
            self.send(f"{domain}.enable")
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def close(self):
        self.process.communicate(b'{"id": 0, "method": "Browser.close"}\0')
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1()
            if not more:
                raise RuntimeError("Chromium has ended")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def send(self, method, **params):
        command = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (answer := self.receive()):
            pass
        if "error" in answer:
            raise RuntimeError(answer["error"])
        return answer["result"]

    def heard(self, method):
        """The parameters of each such event since the page was opened."""
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, url):
        self.evaluate("0")
        self.events.clear()
        self.send("Page.navigate", url=url)
        while not self.heard("Page.loadEventFired"):
            self.receive()

    def evaluate(self, expression):
        """Its value, once the page has drawn what came before."""
        drawn = "new Promise((go) => requestAnimationFrame(() => setTimeout(go)))"
        answer = self.send("Runtime.evaluate", expression=f"{drawn}.then(() => ({expression}))",
                           awaitPromise=True, returnByValue=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["exceptionDetails"])
        return answer["result"].get("value")

    def drag(self, start, end):
        for kind, (x, y) in ("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end):
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1,
                      buttons=int(kind != "mouseReleased"))

    def screenshot(self, **options):
        self.evaluate("0")
        return base64.b64decode(self.send("Page.captureScreenshot", **options)["data"])
