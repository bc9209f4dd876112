"""`cstereo live` and `calibrate` on made-up scenes, with a page at a port of loopback that the system chooses."""

import http.client
import json
import os
import random
import re
import signal
import subprocess
import tempfile
import time
from math import cos, pi, sin, tanh
from pathlib import Path
from urllib.parse import urlsplit

COMMAND = os.environ["CSTEREO_COMMAND"]
SAMPLE = Path(__file__).resolve().parents[2] / "data" / "sample"
WIDTH, HEIGHT = 160, 120
CAMERA = "{focal_px: [100, 100], principal_point_px: [79.5, 59.5]}"
RIG = f"""cstereo_rig: 1
length_unit: m
image_size: [{WIDTH}, {HEIGHT}]
left: {CAMERA}
right: {CAMERA}
translation: [-0.1, 0, 0]
"""


def eventually(condition):
    """The condition's first true value. The limit is only there so that a fault ends the test."""
    limit = time.monotonic() + 60
    while True:
        value = condition()
        if value:
            return value
        assert time.monotonic() < limit, "it never happened"
        time.sleep(0.02)


def recording():
    """Noise, whose upper half is 2 m away and whose lower half 1 m."""
    noise, data = random.Random(1), b""
    for pair in range(4):
        header = f"P5\n# cstereo-recording 1 time_ns={pair * 50000000} skew_ns=0 cut=0\n"
        data += f"{header}{2 * WIDTH} {HEIGHT}\n255\n".encode()
        for y in range(HEIGHT):
            shift = 5 if y < HEIGHT // 2 else 10
            row = bytes(noise.getrandbits(8) for _ in range(WIDTH + shift))
            data += row[:WIDTH] + row[shift:]
    return data


class Command:
    """It runs in a folder of its own, which has these files, until the test ends."""

    def __init__(self, test, files, *arguments):
        folder = tempfile.TemporaryDirectory()
        test.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        for name, data in files.items():
            (self.folder / name).write_bytes(data)
        words = [COMMAND, *arguments]
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(words, cwd=folder.name, stdout=log, stderr=log)
        test.addCleanup(self.process.wait)
        test.addCleanup(self.process.kill)
        self.url = self.says(r"(http://\S+)\n").group(1)
        self.port, self.token = urlsplit(self.url).port, urlsplit(self.url).query

    def log(self):
        return (self.folder / "log").read_text()

    def says(self, pattern):
        def found():
            assert self.process.poll() is None, self.log()
            return re.search(pattern, self.log())

        return eventually(found)

    def ask(self, path, method="GET", body=None, **headers):
        """The response, with its `body`. In a header's name, _ stands for -."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(
                method, path, body, {name.replace("_", "-"): headers[name] for name in headers}
            )
            response = connection.getresponse()
            response.body = response.read()
            return response
        finally:
            connection.close()

    def state(self, query=""):
        return json.loads(self.ask(f"/state?{query}&{self.token}").body)

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(60)


class Live(Command):
    def __init__(self, test, *flags, web="0", source="scene.pnm", calibrated=True):
        words = ["live", "--source", source, "--loop", "--web", web, "--backend", "cpu"]
        words += ["--disparities", "16", *flags] + ["--calibration", "rig.yaml"] * calibrated
        super().__init__(test, {"scene.pnm": recording(), "rig.yaml": RIG.encode()}, *words)

    def put(self, name, value, **headers):
        return self.ask(f"/settings/{name}?{self.token}", "PUT", value, **headers)

    def picture(self, view):
        return eventually(lambda: self.ask(f"/picture.jpg?view={view}&{self.token}").body)

    def hold(self):
        """The query that names a paused frame."""
        return "held=" + eventually(lambda: self.ask(f"/held?{self.token}", "PUT").body).decode()

    def goes_on(self, frames=1):
        """Waits for more frames."""
        first = self.state()["serial"]
        eventually(lambda: self.state()["serial"] >= first + frames)


def yard(test):
    """The sample, which has a floor. Its camera is 1.05 m high, and a ball starts 2 m away."""
    flags = ["--calibration", str(SAMPLE / "moving.yaml"), "--disparities", "48"]
    return Live(test, *flags, source=str(SAMPLE / "moving.avi"), calibrated=False)


def board_image(pose, camera_x):
    """A board of 6x4 corners and 40 mm squares, as a camera of 240x180 and f = 220 px sees it."""
    yaw, pitch, x, y, z = pose
    across = (cos(yaw), 0, sin(yaw))
    down = (-sin(yaw) * sin(pitch), cos(pitch), cos(yaw) * sin(pitch))
    centre = (x - camera_x, y, z)

    def cross(a, b):
        return [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]

    inverse = cross(down, centre), cross(centre, across), cross(across, down)

    def grey(column, row):
        u, v, w = (a * (column - 119.5) + b * (row - 89.5) + c * 220 for a, b, c in inverse)
        u, v = u / w / 0.04 + 3.5, v / w / 0.04 + 2.5
        inside = 0 < u < 7 and 0 < v < 5
        return round(128 - 100 * tanh(5 * sin(pi * u)) * tanh(5 * sin(pi * v))) if inside else 228

    return [bytes(grey(column, row) for column in range(240)) for row in range(180)]


def calibrating(test, poses):
    """A rig with a baseline of 60 mm, which sees the board still in each pose, again and again."""
    files = {}
    for pose in poses:
        rows = zip(board_image(pose, 0), board_image(pose, 0.06))
        frame = b"".join(left + right for left, right in rows)
        for _ in range(2):
            files[f"{len(files)}.raw"] = frame
    source = "multifilesrc location=%d.raw loop=true ! rawvideoparse format=gray8 width=480"
    words = ["--source", source + " height=180 ! identity sleep-time=50000", "--web", "127.0.0.1:0"]
    return Command(
        test, files, "calibrate", *words, "--board", "6x4", "--square", "40mm", "-o", "rig.yaml"
    )
