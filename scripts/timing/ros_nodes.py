"""The two ROS nodes, each with ros_client.py as its cameras and its subscriber."""

from __future__ import annotations

import json
import os
import signal
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from footage import LOOP
from trial import ROOT, Cost, Failed, Trial, Way, python_path, python_with, time_command

HERE = Path(__file__).resolve().parent

# Otherwise the client is slower than the node, for the page faults of each cloud that it receives.
KEEP_MEMORY = (
    "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=0xffffffff:glibc.malloc.arena_max=1"
)


@contextmanager
def running(trial: Trial, environment: dict[str, str], *words: object) -> Iterator[int]:
    """Gives the id of the process, and ends it afterwards."""
    log = trial.scratch / f"{Path(str(words[0])).name}.log"
    with log.open("w") as file:
        process = subprocess.Popen(
            list(map(str, words)), stdout=file, stderr=file, env={**os.environ, **environment}
        )
    try:
        yield process.pid
    except Failed as failure:
        raise Failed(f"{failure}\n{log.read_text()[-2000:]}") from None
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(30)
        finally:
            process.kill()


def drive(
    trial: Trial, environment: dict[str, str], python: Path, node: int, topics: list[str]
) -> Cost:
    footage = trial.footage
    order = {
        "frames": [footage.raw_frames % number for number in range(LOOP)],
        "infos": [footage.camera_info(side) for side in range(2)],
        "topics": topics,
        "period_s": trial.period_s,
        "seconds": trial.seconds,
        "node": node,
    }
    client = [python, HERE / "ros_client.py", json.dumps(order)]
    time_command(trial, *client, pairs=1, meanwhile=None, **environment, GLIBC_TUNABLES=KEEP_MEMORY)
    return Cost(*json.loads((trial.scratch / "cost.json").read_text()))


def ros1(topics: list[str], trial: Trial) -> Cost:
    """Under a master of its own, on loopback."""
    command, python = trial.built("bin/cstereo_ros"), python_with("rospy", Path("/usr/bin/python3"))
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    environment = {
        "ROS_VERSION": "1",
        "ROS_MASTER_URI": f"http://127.0.0.1:{port}",
        "ROS_HOSTNAME": "127.0.0.1",
        "ROS_HOME": str(trial.scratch),
        "no_proxy": "127.0.0.1",
    }
    with running(trial, environment, "rosmaster", "--core", "-p", port):
        with running(trial, environment, command, f"_config:={trial.config()}") as node:
            return drive(trial, environment, python, node, topics)


def ros2(topics: list[str], trial: Trial) -> Cost:
    """Over shared memory alone, in a domain of its own."""
    python = python_with("rclpy", ROOT / ".tools/kilted/bin/python")
    environment = {
        "ROS_VERSION": "2",
        "PYTHONPATH": python_path(ROOT / "apps/ros2"),
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
        "FASTDDS_DEFAULT_PROFILES_FILE": str(HERE / "shared_memory.xml"),
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(HERE / "shared_memory.xml"),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",  # Or ROS adds transports to that one.
        "ROS_DOMAIN_ID": str(1 + os.getpid() % 100),
        "ROS_HOME": str(trial.scratch),
    }
    main = "from cstereo_ros.node import main; exit(main())"
    words = [python, "-c", main, "--ros-args", "-p", f"config:={trial.config()}"]
    with running(trial, environment, *words) as node:
        return drive(trial, environment, python, node, topics)


ROS = [
    Way("ros1-depth", "ROS 1, depth", partial(ros1, ["depth/image"])),
    Way("ros1-cloud", "ROS 1, depth and cloud", partial(ros1, ["depth/image", "points2"])),
    Way("ros2-depth", "ROS 2, depth", partial(ros2, ["depth/image"])),
    Way("ros2-cloud", "ROS 2, depth and cloud", partial(ros2, ["depth/image", "points2"])),
    Way("ros2-obstacles", "ROS 2, scan and obstacles", partial(ros2, ["scan", "obstacles"])),
]
