"""One tab of a headless Chromium, driven through the DevTools protocol on a pair of pipes."""

import base64
import json
import shutil
import subprocess
import tempfile

from live import eventually

PROGRAM = shutil.which("chromium")

# It opens nothing but the tests' own pages, so it needs no sandbox, which root cannot have.
FLAGS = [
    "--headless",
    "--no-sandbox",
    "--use-angle=swiftshader",  # WebGL on the CPU.
    "--enable-unsafe-swiftshader",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--remote-debugging-pipe",
]


class Chromium:
    def __init__(self):
        self._profile = tempfile.mkdtemp()
        on_3_and_4 = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
        self._process = subprocess.Popen(
            [*on_3_and_4, PROGRAM, *FLAGS, f"--user-data-dir={self._profile}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._unread, self._calls, self._session = b"", 0, {}
        self.events = []
        tab = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ["Runtime", "Network", "Log"]:
            self.call(f"{domain}.enable")

    def close(self):
        self._process.communicate()  # It ends when its input does.
        shutil.rmtree(self._profile, ignore_errors=True)

    def call(self, method, **params):
        self._calls += 1
        request = {"id": self._calls, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        self._process.stdin.flush()
        while True:
            while b"\0" not in self._unread:
                more = self._process.stdout.read1(1 << 20)
                assert more, "Chromium has ended"
                self._unread += more
            text, _, self._unread = self._unread.partition(b"\0")
            message = json.loads(text)
            if message.get("id") == self._calls:
                assert "error" not in message, message
                return message["result"]
            self.events.append(message)

    def params_of(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, url, width=1366, height=768):
        self.call("Page.navigate", url="about:blank")  # Else the last page's events still come.
        self.wait_for("location.href == 'about:blank'")
        self.events.clear()
        size = {"width": width, "height": height, "mobile": width < 600}
        self.call("Emulation.setDeviceMetricsOverride", deviceScaleFactor=1, **size)
        self.call("Page.navigate", url=url)
        self.wait_for("location.href != 'about:blank' && document.readyState == 'complete'")

    def run(self, script):
        done = self.call(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in done, done
        return done["result"].get("value")

    def wait_for(self, script):
        return eventually(lambda: self.run(script))

    def text(self, selector):
        return self.run(f"document.querySelector({selector!r}).innerText")

    def click(self, selector, x=0.5, y=0.5):
        left, top, width, height = self.run(
            f"""{{ const element = document.querySelector({selector!r});
                   element.scrollIntoView({{block: "center"}});
                   const box = element.getBoundingClientRect();
                   [box.left, box.top, box.width, box.height] }}"""
        )
        place = {"x": left + x * width, "y": top + y * height, "button": "left", "clickCount": 1}
        for kind in ["mousePressed", "mouseReleased"]:
            self.call("Input.dispatchMouseEvent", type=kind, **place)

    def drag(self, start, end):
        for kind, (x, y) in [("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)]:
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", buttons=1)

    def enter(self, selector, text):
        self.click(selector)
        self.run("document.activeElement.select()")
        self.call("Input.insertText", text=text)
        self.call("Input.dispatchKeyEvent", type="keyDown", windowsVirtualKeyCode=13, text="\r")

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
