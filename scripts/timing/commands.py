"""The ways in that are programs: the command and its page, the element, the bag tool, the set-up."""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from trial import ROOT, Absent, Cost, Failed, Trial, Way, module, python_path
from trial import time_command

MATCH_OUTPUTS = "overlay", "colour", "confidence", "depth", "cloud", "scan", "rectified"
BOARD_PAIRS = 30
PAGE_PERIOD_S = 0.07  # As the page's script has it.


def cstereo(trial: Trial, verb: str) -> list[object]:
    files = ["--config", trial.config(), "--calibration", trial.footage.rig]
    return [trial.built("bin/cstereo"), verb, *files]


def quickest(trial: Trial, *words: object) -> Cost:
    return min(time_command(trial, *words) for _ in range(5))


def version(trial: Trial) -> Cost:
    return quickest(trial, trial.built("bin/cstereo"), "--version")


def match_pair(trial: Trial) -> Cost:
    match = cstereo(trial, "match")
    pair = [folder / "000000.png" for folder in trial.footage.png_folders(trial.pairs)]
    return quickest(trial, *match, *pair, "-o", "map.png")


def match_folder(output: str, trial: Trial) -> Cost:
    match = cstereo(trial, "match")
    more = [f"--{output}", output] if output else []
    folders = trial.footage.png_folders(trial.pairs)
    return time_command(trial, *match, *folders, "-o", "maps", *more, pairs=trial.pairs)


def watch(trial: Trial, view: str, process: subprocess.Popen[bytes]) -> None:
    """Asks what the page asks, until the command ends."""
    link = None
    while not link and process.poll() is None:
        time.sleep(0.01)
        link = re.search(r"Open http://\S+:(\d+)/", trial.log.read_text())
    if not link:
        return
    connection = HTTPConnection("127.0.0.1", int(link[1]), timeout=60)
    with suppress(OSError, HTTPException):
        while True:
            due_s = time.monotonic() + PAGE_PERIOD_S
            for path in "/state", "/cloud" if view == "cloud" else "/picture.jpg":
                connection.request("GET", f"{path}?view={view}")
                response = connection.getresponse()
                body = response.read()
                if response.status >= 400:
                    raise Failed(f"{path}: {body.decode()}")
            time.sleep(max(due_s - time.monotonic(), 0))


def live(trial: Trial, *, web: bool = False, view: str = "") -> Cost:
    words = cstereo(trial, "live") + ["--web", 0] * web
    words += ["--headless", "--source", trial.footage.camera(trial.period_s), "--frames"]
    viewer = partial(watch, trial, view) if view else None
    return trial.stream(lambda n: time_command(trial, *words, n, pairs=n, meanwhile=viewer))


def element(trial: Trial, *, of_camera: bool, output: str) -> Cost:
    """A camera's sink synchronises, and drops what is late, as a window's does."""
    plugin, footage = trial.built("gst/libgstcstereo.so"), trial.footage
    if not shutil.which("gst-launch-1.0"):
        raise Absent("no gst-launch-1.0")
    stereo = f"cstereo config={trial.config()} calibration={footage.rig} output={output}"
    sink = "fakesink silent=false" + " sync=true qos=true max-lateness=20000000" * of_camera

    def run(pairs: int) -> Cost:
        queued = footage.camera(trial.period_s, pairs) + " ! queue leaky=downstream"
        source = f"{queued} max-size-buffers=1" if of_camera else footage.video(pairs)
        line = f"{source} ! {stereo} ! {sink}".split()
        cost = time_command(trial, "gst-launch-1.0", "-v", f"--gst-plugin-load={plugin}", *line)
        shown = trial.log.read_text().count("last-message = chain")
        return cost._replace(pairs=shown)

    run(1)  # GStreamer may have to make its list of plug-ins.
    return trial.stream(run)


def bag(trial: Trial) -> Cost:
    module("rosbags")
    if not module("cstereo").system_info().reads_rigs:
        raise Absent("not built")
    main = "from cstereo._bag_command import main; exit(main())"

    def run(pairs: int) -> Cost:
        trial.footage.write_bag(trial.scratch / f"bag{pairs}", pairs)
        words = [
            sys.executable,
            "-c",
            main,
            f"bag{pairs}",
            "-o",
            f"maps{pairs}",
            "--config",
            trial.config(),
        ]
        return time_command(trial, *words, pairs=pairs, PYTHONPATH=python_path())

    first = run(1)
    return run(1 + trial.pairs).beyond(first)


def calibrate(trial: Trial) -> Cost:
    command = trial.built("bin/cstereo")
    trial.footage.write_boards(trial.scratch, BOARD_PAIRS)
    words = "calibrate left right --square 25mm -o rig.yaml"
    return time_command(trial, command, *words.split())


def set_up(trial: Trial) -> Cost:
    """The README's first command, in a fresh clone, with no compiler cache."""
    time_command(trial, "git", "clone", ROOT, "clone")
    return time_command(trial, Path("clone/scripts/demo"), CCACHE_DISABLE="1")


MATCH = [Way("match", "`match` on a folder", partial(match_folder, ""))] + [
    Way(f"match-{output}", f"the same with `--{output}`", partial(match_folder, output))
    for output in MATCH_OUTPUTS
]
LIVE = [
    Way("live", "`live --headless`", live),
    Way("web", "the same with `--web`", partial(live, web=True)),
    Way("web-overlay", "and a viewer of the overlay", partial(live, web=True, view="overlay")),
    Way("web-cloud", "or of the cloud", partial(live, web=True, view="cloud")),
]
ELEMENT = [
    Way(
        "element", "The element, a file to depth", partial(element, of_camera=False, output="depth")
    ),
    Way(
        "element-camera",
        "The element, a camera to an overlay",
        partial(element, of_camera=True, output="overlay"),
    ),
]
BAG = Way("bag", "`cstereo-bag`", bag)
WHOLE_RUNS = [
    Way("version", "`--version`", version, of_pairs=False),
    Way("pair", "`match` on one pair", match_pair, of_pairs=False),
    Way("calibrate", f"`calibrate` on {BOARD_PAIRS} pairs", calibrate, of_pairs=False),
]
SET_UP = Way("set-up", "The first set-up, `scripts/demo`", set_up, of_pairs=False)
