"""The stereo pairs of a ROS bag, read through the rosbags library."""

import bisect
import re
from collections import deque
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import Any, Callable, Deque, Iterable, Iterator, List, Optional, Sequence, Tuple

from ._errors import Error, OptionError
from .ros import Pair, Pairing, stamp_ns

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
INFO_TYPE = "sensor_msgs/msg/CameraInfo"
SIDE_MARKS = (("left", "right"), ("cam0", "cam1"), ("infra1", "infra2"), ("fisheye1", "fisheye2"))
QUEUE_SIZE = 32  # A recorder may write one camera's images well before the other's.

Topics = Tuple[str, str]


def open_bag(paths: Sequence[Path]) -> Any:
    """An open reader of .bag files, of .db3 or .mcap files, or of a ROS 2 bag's folder."""
    try:
        from rosbags.highlevel import AnyReader
        from rosbags.typesys import Stores, get_typestore
    except ImportError:
        raise Error("bags need Python 3.10 and the rosbags library: pip install rosbags") from None
    try:
        # Bags from before Iron hold no definitions of their messages.
        reader = AnyReader(paths, default_typestore=get_typestore(Stores.ROS2_HUMBLE))
        reader.open()
    except Exception as error:  # The library lets its parsers' and databases' own errors through.
        raise Error(f"cannot read {', '.join(map(str, paths))}: {error}") from None
    return reader


def topics_of(reader: Any, *types: str) -> List[str]:
    return sorted({c.topic for c in reader.connections if c.msgtype in types and c.msgcount > 0})


def camera_of(topic: str) -> Tuple[str, str]:
    """/stereo/left/image_raw/compressed gives ("/stereo/left/", "image_raw")."""
    namespace, slash, name = re.sub("/compressed$", "", topic).rpartition("/")
    return namespace + slash, name


def is_rectified(topic: str) -> bool:
    return "rect" in re.split("[/_]", topic) or "rectified" in topic


def choose_topics(reader: Any, left: Optional[str], right: Optional[str]) -> Topics:
    """Those that are given, or else the bag's one stereo camera, raw and uncompressed if it can."""
    images = topics_of(reader, *IMAGE_TYPES)
    listing = f"its images are on {', '.join(images)}" if images else "it has no images"
    if left is not None and right is not None and left != right:
        for topic in left, right:
            if topic not in images:
                raise OptionError(f"the bag has no images on {topic}; {listing}")
        return left, right
    if left is not None or right is not None:
        raise OptionError("--left and --right go together, and name two different topics")
    found = [
        (topic, topic.replace(*marks))
        for topic in images
        for marks in SIDE_MARKS
        if marks[0] in topic and topic.replace(*marks) in images
    ]
    cameras = {camera_of(topic)[0] for topic, _ in found}
    if len(cameras) != 1:
        count = "several stereo cameras" if cameras else "no topics that are named as a pair"
        raise OptionError(f"the bag has {count}: give --left and --right; {listing}")
    return min(found, key=lambda pair: (is_rectified(pair[0]), pair[0].endswith("compressed")))


def info_topic_of(reader: Any, image_topic: str) -> str:
    topic, known = camera_of(image_topic)[0] + "camera_info", topics_of(reader, INFO_TYPE)
    if topic not in known:
        others = f"--camera-info with two of {', '.join(known)}, or " if len(known) > 1 else ""
        raise Error(
            f"the bag has no {topic}: give {others}--calibration FILE, or --no-calibration if the "
            "images are rectified"
        )
    return topic


def messages_on(
    reader: Any, topics: Sequence[str], skip: Callable[[str], None]
) -> Iterator[Tuple[int, Any]]:
    """Each message, with the index of its topic. `skip` is told of those that cannot be read."""
    connections = [c for c in reader.connections if c.topic in topics]
    try:
        for connection, time_ns, data in reader.messages(connections=connections):
            try:
                message = reader.deserialize(data, connection.msgtype)
            except Exception as error:
                skip(f"a message on {connection.topic}, recorded at {time_ns} ns: {error}")
                continue
            yield topics.index(connection.topic), message
    except Exception as error:
        raise Error(f"the bag is damaged, and cannot be read to its end: {error}") from None


class Infos:
    """A camera's CameraInfo over time. One may be recorded after its image, or only once."""

    def __init__(self, infos: Iterable[Any]) -> None:
        self._infos = {stamp_ns(info): info for info in infos}
        self._times_ns = sorted(self._infos)

    def of(self, image: Any) -> Any:
        if not self._times_ns:
            return None
        index = bisect.bisect_right(self._times_ns, stamp_ns(image))
        return self._infos[self._times_ns[max(index - 1, 0)]]


def read_infos(reader: Any, topics: Sequence[str], skip: Callable[[str], None]) -> List[Infos]:
    """In one pass, since a bag's chunks hold the images too, and may have to be unpacked."""
    for topic in topics:
        if topic not in topics_of(reader, INFO_TYPE):
            raise OptionError(f"the bag has no CameraInfo on {topic}")
    found = list(messages_on(reader, topics, skip)) if topics else []
    return [Infos(info for index, info in found if topics[index] == topic) for topic in topics]


class Pairs:
    """Iterates over the pairs on two topics. `info_topics` is empty, or has one for each."""

    def __init__(
        self, reader: Any, topics: Topics, info_topics: Sequence[str], skip: Callable[[str], None]
    ) -> None:
        self.pairing = Pairing(approximate=True, queue_size=QUEUE_SIZE)
        self._infos = read_infos(reader, info_topics, skip)
        self._images = messages_on(reader, topics, skip)

    def __iter__(self) -> Iterator[Pair]:
        for side, image in self._images:
            for pair in self.pairing.add_image(side, image):
                infos = [camera.of(its) for camera, its in zip(self._infos, pair)] or [None, None]
                yield Pair(pair.left, pair.right, *infos)

    def decoded(self, threads: Executor, ahead: int) -> "Iterator[Tuple[Pair, Future[Any]]]":
        """Each pair with its images, which are decoded `ahead` pairs before they are due."""
        waiting: "Deque[Tuple[Pair, Future[Any]]]" = deque()
        try:
            for pair in self:
                waiting.append((pair, threads.submit(pair.images)))
                if len(waiting) > ahead:
                    yield waiting.popleft()
        except Error:
            yield from waiting  # They come before the damage.
            raise
        yield from waiting
