#!/usr/bin/env python3
"""Fails if a folder includes a header of one that comes after it. See docs/architecture.md."""

import re
import sys
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parent.parent

# Each folder, and the public headers that it implements.
FOLDERS = {
    "lib/include": "api disparity error image stream",
    "lib/base": "",
    "kernels": "",
    "lib/rig": "geometry rectification rig",
    "lib/matcher": "depth matcher option_table options spelling stages system",
    "lib/pipeline": "folder_reader health overlay pipeline scan verdict",
    "lib/io": "config data_set io opencv opencv_matcher",
    "lib/capture": "cameras capture recorder video_writer",
    "lib/view": "view",
    "calibration": "calibration camera_info chessboard",
    "apps": "",
}


def rank_of(path: str) -> int:
    public = re.fullmatch(r"(?:lib/include/)?cstereo/(\w+)\.h", path)
    for rank, (folder, headers) in enumerate(FOLDERS.items()):
        if public[1] in headers.split() if public else path.startswith(folder + "/"):
            return rank
    sys.exit(f"{path} has no place in {Path(__file__).name}")


def faults() -> Iterator[str]:
    for file in (file for folder in FOLDERS for file in sorted((ROOT / folder).rglob("*"))):
        if file.suffix not in (".h", ".cpp", ".cu", ".cuh"):
            continue
        name = str(file.relative_to(ROOT))
        for header in re.findall(r'^#include "(\w+/.+)"', file.read_text(), re.M):
            if rank_of(header) > rank_of(name):
                yield f"{name} may not include {header}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or 0)
