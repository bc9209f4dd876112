"""cstereo-bag: matches the stereo pairs of a ROS bag."""

import argparse
import contextlib
import os
import time
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Dict, List, Optional

from . import _bag, _core
from ._bag_outputs import OUTPUTS, Writer, report
from ._errors import CudaError, Error, OptionError
from ._files import read_settings
from ._libraries import libraries
from ._options import option_table, values_of
from ._pipeline import Frame, Pipeline
from ._rig import rig_of_flags
from .ros import MessageMatcher, Pair, stamp_ns

SECONDS_BETWEEN_LINES = 5

# They decode and write while the main one matches. Each holds a pair and a Frame in memory.
THREADS = min(len(os.sched_getaffinity(0)), 8)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "cstereo-bag",
        description="Matches the stereo pairs of a ROS bag, with the bag's own camera_info. Each "
        "output is a folder, with a file for each pair: 000000.png and so on.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("bag", nargs="+", type=Path, help="a .bag, .db3 or .mcap file, its parts, or its folder")
    for output in OUTPUTS:
        add(*output.flags, dest=output.flags[0], type=Path, metavar="FOLDER", help=output.help)
        if output.format_flag:
            add(output.format_flag, dest=output.format_flag, choices=output.formats)
    add("--times", type=Path, metavar="FILE", help="a CSV file of each pair's stamp")
    add("--left", metavar="TOPIC", help="the left images (found by name)")
    add("--right", metavar="TOPIC", help="the right images")
    add("--swap", action="store_true", help="the images come the other way round")
    add("--images", choices=("raw", "rectified"), help="what they are (told by their name)")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--camera-info", nargs=2, metavar="TOPIC", help="left and right (those beside the images)")
    add("--calibration", action="append", metavar="FILE", help="use this, not the bag's own")
    add("--no-calibration", action="store_true", help="match the images as they are")

    add = parser.add_argument_group("what a calibration file leaves open").add_argument
    for name, value, text in libraries("this command").hint_rows():
        add(f"--{name}", dest=f"hint {name}", metavar=value, help=text)

    add = parser.add_argument_group("settings, as for cstereo match").add_argument
    add("--config", metavar="FILE", help="a settings file; flags override it")
    for row in option_table():
        flag, key, text = f"--{row.flag}", f"set {row.name}", row.help.replace("%", "%%")
        if row.type == "toggle":
            add(flag, dest=key, action="store_const", const="true", help=text)
            add(f"--no-{row.flag}", dest=key, action="store_const", const="false")
        else:
            add(flag, dest=key, metavar="VALUE", help=f"{text}: {row.range} ({row.default})")
    return parser


def settings_of(given: Dict[str, Any]) -> Dict[str, Any]:
    flags = {key[4:]: text for key, text in given.items() if key[:4] == "set " and text is not None}
    parsed = values_of(_core.parse_settings(flags))
    settings = read_settings(given["config"]) if given["config"] else {}
    return {**settings, **{name: parsed[name] for name in flags}}


class Run:
    def __init__(self, given: Dict[str, Any], writer: Writer) -> None:
        self._given, self._writer = given, writer
        hints = {key[5:]: text for key, text in given.items() if key[:5] == "hint " and text}
        self._has_rig = bool(given["calibration"] or hints)
        rig = rig_of_flags(given["calibration"] or [], hints) if self._has_rig else None
        self._pipeline = Pipeline(rig=rig, **settings_of(given))
        if writer.has_png_maps:
            self._pipeline.set_greatest_disparity(255)
        self._matcher: Optional[MessageMatcher] = None
        self._last_problem = ""
        self.skipped = 0

    def skip(self, what: str, problem: str = "") -> None:
        """A problem that lasts is told once."""
        if not problem or problem != self._last_problem:
            report(f"skipped {what}: {problem}" if problem else f"skipped {what}")
        self._last_problem = problem
        self.skipped += 1

    def pairs_of(self, reader: Any) -> _bag.Pairs:
        given = self._given
        topics = _bag.choose_topics(reader, given["left"], given["right"])
        infos: List[str] = []
        remark = ""
        if not self._has_rig and not given["no_calibration"]:
            infos = given["camera_info"] or [_bag.info_topic_of(reader, topic) for topic in topics]
            kind = given["images"] or ("rectified" if _bag.is_rectified(topics[0]) else "raw")
            self._matcher = MessageMatcher(self._pipeline, kind == "rectified")
            remark = f", as {kind} images of {' and '.join(infos)}"
        if given["swap"]:
            topics = topics[1], topics[0]
        report(f"matching {' and '.join(topics)}{remark}")
        return _bag.Pairs(reader, topics, infos, self.skip)

    def process(self, pair: Pair, images: List[Any]) -> Frame:
        needs = self._writer.needs
        if self._matcher:
            return self._matcher.process(pair, needs, images, origin="video")
        left, right = images
        return self._pipeline.process(
            left, right, needs, time_ns=stamp_ns(pair.left), origin="video"
        )

    def match_all(self, pairs: _bag.Pairs, threads: Executor) -> None:
        count = matched = worst_skew_ns = 0
        told_at = time.monotonic()
        for count, (pair, images) in enumerate(pairs.decoded(threads, THREADS), 1):
            try:
                frame = self.process(pair, images.result())
            except (CudaError, OptionError):
                raise
            except Error as error:
                self.skip(f"pair {count - 1}", str(error))
                continue
            for notice in frame.notices:
                report(notice)
            self._writer.write(count - 1, frame)
            self._last_problem = ""
            matched += 1
            worst_skew_ns = max(worst_skew_ns, abs(stamp_ns(pair.right) - frame.time_ns))
            if time.monotonic() > told_at + SECONDS_BETWEEN_LINES:
                told_at = time.monotonic()
                report(f"{count} pairs so far")
        if count == 0:
            raise Error("no left and right image are near enough in time to be a pair")
        self._writer.set_aside_later(count)
        unpaired = pairs.pairing.unpaired
        report(
            f"matched {matched} of {count} pairs"
            + (f", with a skew of up to {worst_skew_ns / 1e6:.2f} ms" if worst_skew_ns else "")
            + (f"; images without a partner: {unpaired}" if unpaired else "")
        )


def main() -> int:
    spellers = [_core.spell_as_flags]
    try:
        spellers.append(libraries("this command").spell_as_flags)
        for spell_as_flags in spellers:
            spell_as_flags(True)
        given = vars(make_parser().parse_args())
        threads = ThreadPoolExecutor(THREADS)
        with threads, contextlib.closing(Writer(given, threads, THREADS)) as writer:
            run = Run(given, writer)
            with contextlib.closing(_bag.open_bag(given["bag"])) as reader:
                run.match_all(run.pairs_of(reader), threads)
    except (Error, OSError) as error:
        report(str(error))
        return 2 if isinstance(error, OptionError) else 1
    except KeyboardInterrupt:
        return 130
    finally:
        for spell_as_flags in spellers:
            spell_as_flags(False)
    return 1 if run.skipped else 0
