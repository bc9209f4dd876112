"""The files that cstereo-bag writes."""

import sys
from collections import deque
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import IO, Any, Callable, Deque, Dict, List, NamedTuple, Optional, Tuple

import numpy as np

from ._errors import OptionError
from ._files import write_cloud, write_depth, write_disparity, write_image, write_scan
from ._libraries import encoded, libraries
from ._pipeline import Frame

TIMES_HEADER = "pair,time_ns,capture_time_ns\n"


class Output(NamedTuple):
    flags: Tuple[str, ...]
    help: str
    needs: Tuple[str, ...]  # Of a Frame's outputs, which `write` takes after the path.
    write: Callable[..., None]
    content: str  # What kind of file it may replace.
    formats: Tuple[str, ...] = ("png",)
    format_flag: str = ""


def write_pair(path: Path, left: Any, right: Any) -> None:
    write_image(path, np.hstack([left, right]))


OUTPUTS = (
    Output(
        ("--output", "-o"),
        "maps",
        ("disparity",),
        write_disparity,
        "map",
        ("png", "pfm"),
        "--format",
    ),
    Output(("--confidence",), "confidence images", ("confidence",), write_image, "grey"),
    Output(
        ("--depth",),
        "depth images",
        ("depth_m",),
        write_depth,
        "map",
        ("png", "pfm"),
        "--depth-format",
    ),
    Output(
        ("--cloud",),
        "point clouds",
        ("points",),
        write_cloud,
        "cloud",
        ("ply", "pcd"),
        "--cloud-format",
    ),
    Output(("--scan",), "obstacle scans", ("scan",), write_scan, "scan", ("csv",)),
    Output(
        ("--overlay",),
        "pictures of the map over the left image",
        ("overlay",),
        write_image,
        "colour",
    ),
    Output(("--colour",), "the rectified left images", ("colour",), write_image, "colour"),
    Output(
        ("--rectified",), "the rectified pairs, side by side", ("left", "right"), write_pair, "grey"
    ),
)


def report(message: str) -> None:
    print(f"cstereo-bag: {message}", file=sys.stderr)


def require_replaceable(path: Path, content: str) -> None:
    io = libraries("this command")
    io.require_replaceable(encoded(path), getattr(io.Content, content))


class Writer:
    """The files of each pair, and then its row of times. `threads` write up to `most` pairs."""

    def __init__(self, given: Dict[str, Any], threads: Executor, most: int) -> None:
        self._threads, self._most = threads, most
        self._writing: "Deque[Tuple[int, int, List[Future[None]]]]" = deque()
        self._outputs = [
            (output, given[output.flags[0]], given.get(output.format_flag) or output.formats[0])
            for output in OUTPUTS
            if given[output.flags[0]]
        ]
        if not self._outputs:
            raise OptionError("nothing would be written: give -o FOLDER, or another output")
        places = [(folder.resolve(), extension) for _, folder, extension in self._outputs]
        if len(set(places)) < len(places):
            raise OptionError("two outputs would have the same names: give each its own folder")
        self._times_path: Optional[Path] = given["times"]
        if self._times_path and self._times_path.suffix.lower() != ".csv":
            raise OptionError(f"--times is {self._times_path}, but must end in .csv")
        if self._times_path:
            require_replaceable(self._times_path, "times")
        self.needs = [name for output, _, _ in self._outputs for name in output.needs]
        self.has_png_maps = any(o is OUTPUTS[0] and kind == "png" for o, _, kind in self._outputs)
        self._times: Optional[IO[str]] = None
        self._first_ns: Optional[int] = None

    def write(self, number: int, frame: Frame) -> None:
        for output, folder, extension in self._outputs:
            require_replaceable(folder / f"{number:06}.{extension}", output.content)
        self._finish(self._most - 1)
        files = []
        for output, folder, extension in self._outputs:
            folder.mkdir(parents=True, exist_ok=True)
            path = folder / f"{number:06}.{extension}"
            arrays = [getattr(frame, name) for name in output.needs]
            files.append(self._threads.submit(output.write, path, *arrays))
        self._writing.append((number, frame.time_ns, files))

    def _finish(self, but: int = 0) -> None:
        """Waits for all `but` the latest pairs. No row follows a file that has failed."""
        while len(self._writing) > but:
            number, time_ns, files = self._writing[0]
            for file in files:
                file.result()
            self._writing.popleft()
            self._write_row(number, time_ns)

    def _write_row(self, number: int, time_ns: int) -> None:
        if self._first_ns is None:
            self._first_ns = time_ns
            if self._times_path:
                self._times_path.parent.mkdir(parents=True, exist_ok=True)
                self._times = self._times_path.open("w", buffering=1)
                self._times.write(TIMES_HEADER)
        if self._times:
            self._times.write(f"{number:06},{time_ns - self._first_ns},{time_ns}\n")

    def set_aside_later(self, pairs: int) -> None:
        self._finish()
        io = libraries("this command")
        for output, folder, extension in self._outputs:
            first = encoded(folder / f"000000.{extension}")
            moved = io.set_aside_later(first, getattr(io.Content, output.content), pairs)
            if moved:
                report(moved)

    def close(self) -> None:
        try:
            self._finish()
        finally:
            if self._times:
                self._times.close()
