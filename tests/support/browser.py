#!/usr/bin/env python3
"""Drives a page in headless Chromium, with real key presses and a real window size.

Usage: browser.py PAGE WIDTH STEP...

  eval:SCRIPT   prints the script's value as JSON
  press:KEY     Tab, Enter or ArrowDown
  type:TEXT
  back          visits another page, and comes back
  shot:FILE     saves the first screen as a PNG file; page:FILE saves the whole page
"""

import base64
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

KEY_CODES = {"Tab": 9, "Enter": 13, "ArrowDown": 40}
HEIGHT = 844


class Browser:
    """Speaks Chromium's DevTools protocol, over its descriptors 3 and 4."""

    def __init__(self, folder):
        options = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
                   "--disable-background-networking", "--disable-component-update", "--hide-scrollbars",
                   "--disable-features=BackForwardCache", "--remote-debugging-pipe", f"--user-data-dir={folder}"]
        if os.geteuid() == 0:
            options.append("--no-sandbox")
        self.process = subprocess.Popen(["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "-", *options],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.received = b""
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        self.call("Page.enable")

    def wait_for(self, is_wanted):
        while True:
            while b"\0" not in self.received:
                more = self.process.stdout.read1()
                if not more:
                    sys.exit("Chromium has ended")
                self.received += more
            text, _, self.received = self.received.partition(b"\0")
            message = json.loads(text)
            if "error" in message or "exceptionDetails" in message.get("result", {}):
                sys.exit(text.decode())
            if is_wanted(message):
                return message.get("result")

    def send(self, method, **params):
        self.process.stdin.write(json.dumps({"id": 1, "method": method, "params": params, **self.session}).encode() + b"\0")
        self.process.stdin.flush()

    def call(self, method, **params):
        self.send(method, **params)
        return self.wait_for(lambda message: "id" in message)

    def load(self, method, **params):
        self.call(method, **params)
        self.wait_for(lambda message: message.get("method") == "Page.loadEventFired")
        self.evaluate("new Promise((done) => setTimeout(done, 100))")

    def evaluate(self, script):
        return self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)["result"].get("value")

    def step(self, verb, argument):
        if verb == "eval":
            print(json.dumps(self.evaluate(argument), separators=(",", ":")))
        elif verb == "press":
            key = {"key": argument, "code": argument, "windowsVirtualKeyCode": KEY_CODES[argument]}
            self.call("Input.dispatchKeyEvent", type="keyDown", text="\r" if argument == "Enter" else "", **key)
            self.call("Input.dispatchKeyEvent", type="keyUp", **key)
        elif verb == "type":
            self.call("Input.insertText", text=argument)
        elif verb == "back":
            history = self.call("Page.getNavigationHistory")
            self.load("Page.navigate", url="data:text/html,elsewhere")
            self.load("Page.navigateToHistoryEntry", entryId=history["entries"][history["currentIndex"]]["id"])
        else:
            width, height = self.evaluate("[innerWidth, document.documentElement.scrollHeight]")
            clip = {"x": 0, "y": 0, "width": width, "height": {"shot": HEIGHT, "page": height}[verb], "scale": 1}
            shot = self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
            Path(argument).write_bytes(base64.b64decode(shot["data"]))

    def close(self):
        self.session = {}
        self.send("Browser.close")
        self.process.wait()


def main(page, width, *steps):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        browser = Browser(folder)
        browser.call("Emulation.setDeviceMetricsOverride", width=int(width), height=HEIGHT, deviceScaleFactor=1, mobile=False)
        browser.load("Page.navigate", url=Path(page).resolve().as_uri())
        for step in steps:
            verb, _, argument = step.partition(":")
            browser.step(verb, argument)
        browser.close()


main(*sys.argv[1:])
