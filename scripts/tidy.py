#!/usr/bin/env python3
"""tidy.py BUILD_FOLDER... <OTHER_SOURCES: runs clang-tidy, and fails if it finds anything.

It reads each .cpp file with the flags of the first folder that compiles it. Each line of standard
input names one more source, and then its flags.

Most of clang-tidy's time goes into the system's headers, so sources with the same flags are joined
and read as one. That can only clear a source. One that draws a finding there is read again alone,
and only that result is reported.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIDY = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", "FILE", "--"]
PARSE = ["clang++", "-fsyntax-only", "-ferror-limit=0", "-Werror", "FILE"]
MOST_JOINED = 32


@dataclass(frozen=True)
class Source:
    path: Path
    text: str
    flags: tuple[str, ...]
    include_flags: tuple[str, ...]

    def must_be_alone(self) -> bool:
        """It would change how later text is read, or another source could hide its fault."""
        names = re.findall(r"^\s*using [\w:]+::(\w+);", self.text, re.M)
        unused = any(len(re.findall(rf"\b{name}\b", self.text)) == 1 for name in names)
        return unused or bool(re.search(r"^#(define|undef|pragma (GCC|clang))", self.text, re.M))


def source_of(path: Path, command: str) -> Source:
    flags = shlex.split(re.sub(r" -isystem +", " -isystem", command))
    includes = tuple(flag for flag in flags if flag.startswith(("-I", "-isystem")))
    # These only shape the machine code.
    others = [f for f in flags if f not in includes and not f.startswith(("-fPI", "-fvisibility"))]
    return Source(path, path.read_text() + "\n", tuple(others), includes)


def files_in(compiled: Path) -> list[Path]:
    """Those that a unity build has joined, or the file itself."""
    if compiled.parent.name != "unity":
        return [compiled]
    return [Path(name) for name in re.findall(r'#include "(.+)"', compiled.read_text())]


def compiled_sources(folders: list[str]) -> Iterator[Source]:
    seen = set()
    for folder in folders:
        for entry in json.loads(Path(folder, "compile_commands.json").read_text()):
            compiler, _, flags = entry["command"].rpartition(" -o ")[0].partition(" ")
            cross = re.fullmatch(r"(.+-linux-.+)-g\+\+", Path(compiler).name)
            for path in files_in(Path(entry["file"])):
                if path.suffix == ".cpp" and ROOT in path.resolve().parents and path not in seen:
                    seen.add(path)
                    yield source_of(path, flags + (f" --target={cross[1]}" if cross else ""))


def batches_of(sources: list[Source]) -> Iterator[list[Source]]:
    groups: dict[object, list[Source]] = {}
    for source in sources:
        groups.setdefault(source if source.must_be_alone() else source.flags, []).append(source)
    for group in groups.values():
        count = -(-len(group) // MOST_JOINED)
        for index in range(count):
            yield group[index * len(group) // count : (index + 1) * len(group) // count]


def complaints(tool: list[str], batch: list[Source]) -> str:
    """What the tool says against these sources as one file, or nothing if it passes them."""
    includes = dict.fromkeys(flag for source in batch for flag in source.include_flags)
    with tempfile.TemporaryDirectory() as folder:
        file = batch[0].path
        if len(batch) > 1:
            file = Path(folder, "joined" + file.suffix)
            file.write_text("".join(source.text for source in batch))
        command = [str(file) if word == "FILE" else word for word in tool]
        command += [*batch[0].flags, *includes]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return f"{done.stdout}{tool[0]} failed on {file}\n" if done.returncode else ""


def sources_at(lines: list[str], batch: list[Source]) -> list[Source]:
    """Those that hold these lines of the joined file."""
    found, end = [], 0
    for source in batch:
        start, end = end, end + source.text.count("\n")
        if any(start < int(line) <= end for line in lines):
            found.append(source)
    return found


def clashing(batch: list[Source]) -> list[Source]:
    """Those that do not compile after the earlier ones, as when two have a helper of one name."""
    said = complaints(PARSE, batch)
    lines = re.findall(r"joined\.\w+:(\d+):(?:\d+: (?:fatal )?error|$)", said, re.M)
    return (sources_at(lines, batch) or batch) if said else []


def suspects(batch: list[Source]) -> list[Source]:
    """Those that clang-tidy does not clear. A finding in a header may be any one's."""
    said = complaints(TIDY, batch)
    places = re.findall(r"^(.+?):(\d+):\d+: (?:error|warning)", said, re.M)
    if "clang-diagnostic" in said or any(Path(file).stem != "joined" for file, _ in places):
        return batch
    return (sources_at([line for _, line in places], batch) or batch) if said else []


def findings(batch: list[Source]) -> list[str]:
    if len(batch) == 1:
        return [complaints(TIDY, batch)]
    apart = clashing(batch)
    if apart and apart != batch:
        return findings([source for source in batch if source not in apart]) + findings(apart)
    return [complaints(TIDY, [source]) for source in apart or suspects(batch)]


def main() -> int:
    sources = list(compiled_sources(sys.argv[1:]))
    sources += [source_of(Path(line.split()[0]), line.partition(" ")[2]) for line in sys.stdin]
    batches = sorted(batches_of(sources), key=len, reverse=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        said = "".join(text for texts in pool.map(findings, batches) for text in texts)
    print(re.sub(r"(?m)^\d+ warnings? generated.*\n", "", said), end="")
    print(f"clang-tidy read {len(sources)} sources.")
    return 1 if said else 0


if __name__ == "__main__":
    sys.exit(main())
