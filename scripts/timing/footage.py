"""One pair as a short loop of moving pairs, in the forms that the ways in read."""

from __future__ import annotations

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Grey = NDArray[np.uint8]

LOOP = 10  # An image that repeated at once would be taken for a frozen camera's.
BASELINE_M = 0.16
FOCAL_PER_WIDTH = 520 / 640  # These two are the sample's.


def read_grey(path: Path, zoom: int = 1) -> Grey:
    image = Image.open(path)
    if image.mode.startswith(("I", "F")):
        raise OSError(f"{path} has more than 8 bits a sample")
    return np.array(image.convert("L").resize((zoom * image.width, zoom * image.height)))


def link_loop(folder: Path, pairs: int) -> None:
    for number in range(LOOP, pairs):
        (folder / f"{number:06}.png").hardlink_to(folder / f"{number % LOOP:06}.png")


class Footage:
    """A rectified pair, as lenses with the radial coefficient `k1` would have seen it.

    Its files are written to `folder` when first asked for.
    """

    def __init__(self, left: Grey, right: Grey, k1: float, folder: Path) -> None:
        self.height, self.width = left.shape
        self.folder = folder
        self.focal_px = FOCAL_PER_WIDTH * self.width
        self.centre_px = (self.width - 1) / 2, (self.height - 1) / 2
        self.distortion = [k1, 0.0, 0.0, 0.0, 0.0]
        self.loop = [
            [self._distorted(np.roll(side, 2 * n, axis=1)) for side in (left, right)]
            for n in range(LOOP)
        ]

    @cached_property
    def _rectified_positions(self) -> NDArray[np.float32]:
        """The row and the column of each raw pixel, or the nearest that the image has."""
        centre = np.reshape(self.centre_px[::-1], (2, 1, 1))
        offsets = np.indices((self.height, self.width)) - centre
        radii = np.linspace(0, 1, 1000) * np.hypot(*self.centre_px)
        bent = radii * (1 + self.distortion[0] * (radii / self.focal_px) ** 2)
        zoom = np.interp(np.hypot(*offsets), bent[1:], radii[1:] / bent[1:])
        return np.asarray(np.clip(centre + zoom * offsets, 0, 2 * centre), np.float32)

    def _distorted(self, image: Grey) -> Grey:
        (down, across), whole = np.modf(self._rectified_positions)
        y, x = whole.astype(np.intp)
        padded = np.pad(image, (0, 1)).astype(np.float32)
        top, bottom = ((1 - across) * padded[j, x] + across * padded[j, x + 1] for j in (y, y + 1))
        return np.asarray((1 - down) * top + down * bottom + 0.5, np.uint8)

    def pair(self, number: int) -> list[Grey]:
        return self.loop[number % LOOP]

    def camera_info(self, side: int) -> dict[str, Any]:
        """The fields of ROS 2's message. ROS 1 has the four matrices in capitals."""
        f, (cx, cy) = self.focal_px, self.centre_px
        return {
            "width": self.width,
            "height": self.height,
            "distortion_model": "plumb_bob",
            "d": self.distortion,
            "k": [f, 0.0, cx, 0.0, f, cy, 0.0, 0.0, 1.0],
            "r": np.eye(3).ravel().tolist(),
            "p": [f, 0.0, cx, -side * f * BASELINE_M, 0.0, f, cy, 0.0, 0.0, 0.0, 1.0, 0.0],
        }

    @cached_property
    def rig(self) -> Path:
        focal, (cx, cy), size = [self.focal_px] * 2, self.centre_px, [self.width, self.height]
        camera = {"focal_px": focal, "principal_point_px": [cx, cy], "lens": "radial-tangential"}
        camera["distortion"] = self.distortion
        view = dict(image_size=size, focal_px=focal, left_cx_px=cx, right_cx_px=cx, cy_px=cy)
        view.update(left_rotation=np.eye(3).tolist(), right_rotation=np.eye(3).tolist())
        rig = {"cstereo_rig": 1, "length_unit": "m", "image_size": size}
        rig.update(left=camera, right=camera, translation=[-BASELINE_M, 0, 0], rectified=view)
        path = self.folder / "rig.yaml"
        path.write_text("".join(f"{key}: {json.dumps(value)}\n" for key, value in rig.items()))
        return path

    def png_folders(self, pairs: int) -> list[Path]:
        """The left and the right one, of 000000.png and so on."""
        folders = [self.folder / f"{name}{pairs}" for name in ("left", "right")]
        for side, folder in enumerate(folders):
            if not folder.exists():
                folder.mkdir()
                for number, pair in enumerate(self.loop[:pairs]):
                    Image.fromarray(pair[side]).save(folder / f"{number:06}.png")
                link_loop(folder, pairs)
        return folders

    @cached_property
    def raw_frames(self) -> str:
        """The pattern of the files that each hold a pair's bytes, side by side."""
        for number, pair in enumerate(self.loop):
            np.hstack(pair).tofile(self.folder / f"{number}.raw")
        return str(self.folder / "%d.raw")

    def video(self, pairs: int = -1, period_s: float = 1 / 30) -> str:
        """A GStreamer source that delivers as quickly as it is read."""
        size = f"width={2 * self.width} height={self.height}"
        layout = f"plane-strides=<{2 * self.width}> plane-offsets=<0>"
        return (
            f"multifilesrc location={self.raw_frames} loop=true num-buffers={pairs} ! "
            f"rawvideoparse format=gray8 {size} {layout} framerate={round(100 / period_s)}/100"
        )

    def camera(self, period_s: float, pairs: int = -1) -> str:
        """A live one."""
        return f"{self.video(pairs, period_s)} ! identity sync=true"

    def write_bag(self, path: Path, pairs: int) -> None:
        from rosbags import rosbag2, typesys

        store = typesys.get_typestore(typesys.Stores.ROS2_HUMBLE)
        types = store.types
        connections: dict[str, Any] = {}
        region = types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False)
        layout = {"height": self.height, "width": self.width, "step": self.width, "is_bigendian": 0}

        def write(topic: str, kind: str, time_ns: int, **fields: Any) -> None:
            kind = f"sensor_msgs/msg/{kind}"
            if topic not in connections:
                connections[topic] = bag.add_connection(topic, kind, typestore=store)
            stamp = types["builtin_interfaces/msg/Time"](*divmod(time_ns, 10**9))
            message = types[kind](header=types["std_msgs/msg/Header"](stamp, ""), **fields)
            bag.write(connections[topic], time_ns, store.serialize_cdr(message, kind))

        with rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin.MCAP) as bag:
            for number in range(pairs):
                time_ns = (number + 1) * 10**8
                for side, name in enumerate(["/left", "/right"]):
                    image = {"encoding": "mono8", "data": self.pair(number)[side].ravel(), **layout}
                    write(f"{name}/image_raw", "Image", time_ns, **image)
                    info = self.camera_info(side) | {"binning_x": 0, "binning_y": 0, "roi": region}
                    info.update({key: np.array(info[key]) for key in "dkrp"})
                    write(f"{name}/camera_info", "CameraInfo", time_ns, **info)

    def write_boards(self, folder: Path, pairs: int) -> None:
        """Pictures of a chessboard with 9x6 corners and 25 mm squares, into left/ and right/."""
        random = np.random.default_rng(0)
        for name in "left", "right":
            (folder / name).mkdir()
        for number in range(pairs):
            yaw, pitch = random.uniform(-0.5, 0.5, 2)
            across = np.array([np.cos(yaw), 0, np.sin(yaw)])
            down = np.array([0, np.cos(pitch), 0]) + np.sin(pitch) * np.cross(across, [0, 1, 0])
            # At this distance, the board spans about half of the image's height or width.
            z = random.uniform(0.8, 1.2) * self.focal_px * max(0.7 / self.width, 0.4 / self.height)
            x, y = random.uniform(-0.17, 0.17, 2) * [self.width, self.height] * z / self.focal_px
            for name, offset in ("left", 0.03), ("right", -0.03):
                grey = self._board(np.column_stack([across, down, [x + offset, y, z]]))
                noisy = grey + random.normal(0, 2, grey.shape)
                picture = Image.fromarray(noisy.astype(np.uint8))
                picture.save(folder / name / f"{number:06}.png", compress_level=1)

    def _board(self, board_to_camera: NDArray[Any]) -> NDArray[Any]:
        rows, columns = np.ogrid[: self.height, : self.width]
        ray = columns - self.centre_px[0], rows - self.centre_px[1], self.focal_px
        u, v, w = (
            a * ray[0] + b * ray[1] + c * ray[2] for a, b, c in np.linalg.inv(board_to_camera)
        )
        u, v = (u / w / 0.025 + 5).astype(np.float32), (v / w / 0.025 + 3.5).astype(np.float32)
        sharpness = self.width / 100
        squares = np.tanh(sharpness * np.sin(np.pi * u)) * np.tanh(sharpness * np.sin(np.pi * v))
        return np.where((0 < u) & (u < 10) & (0 < v) & (v < 7), 128 - 100 * squares, 228)
