"""cstereo-bag, on bags that are written here. A disparity of 8 px is 2.5 m away."""

import io
import itertools

import numpy as np
import pytest
from PIL import Image

import cstereo
from cstereo._bag_command import main

pytest.importorskip("rosbags")
pytestmark = pytest.mark.skipif(not cstereo.system_info().reads_rigs, reason="a core-only build")

START_NS, PERIOD_NS = 1700000000 * 10**9, 50000000


class Bag:
    def __init__(self, folder, kind="mcap"):
        from rosbags import rosbag1, rosbag2, typesys

        self.ros1 = kind == "bag"
        stores = typesys.Stores
        self.store = typesys.get_typestore(stores.ROS1_NOETIC if self.ros1 else stores.ROS2_HUMBLE)
        self.path = folder / ("drive.bag" if self.ros1 else "drive")
        if self.ros1:
            self.writer = rosbag1.Writer(self.path)
        else:
            plugin = rosbag2.StoragePlugin.MCAP if kind == "mcap" else rosbag2.StoragePlugin.SQLITE3
            self.writer = rosbag2.Writer(self.path, version=9, storage_plugin=plugin)
        self.connections, self.count = {}, 0

    def __enter__(self):
        self.writer.open()
        return self

    def __exit__(self, *exception):
        self.writer.close()

    def write(self, topic, kind, time_ns, **fields):
        types, name = self.store.types, "sensor_msgs/msg/" + kind
        stamp = types["builtin_interfaces/msg/Time"](*divmod(time_ns, 10**9))
        header = types["std_msgs/msg/Header"](*[0] * self.ros1, stamp, topic.split("/")[-2])
        if topic not in self.connections:
            self.connections[topic] = self.writer.add_connection(topic, name, typestore=self.store)
        serialise = self.store.serialize_ros1 if self.ros1 else self.store.serialize_cdr
        self.count += 1
        data = serialise(types[name](header=header, **fields), name)
        self.writer.write(self.connections[topic], START_NS + self.count, data)

    def image(self, topic, time_ns, pixels, encoding="mono8"):
        data = np.frombuffer(pixels.tobytes(), np.uint8)
        if topic.endswith("/compressed"):
            file = io.BytesIO()
            Image.fromarray(pixels).save(file, encoding.split()[-2], quality=95)
            data = np.frombuffer(file.getvalue(), np.uint8)
            return self.write(topic, "CompressedImage", time_ns, format=encoding, data=data)
        layout = {"height": 90, "width": 160, "step": len(data) // 90, "is_bigendian": 0}
        self.write(topic, "Image", time_ns, encoding=encoding, data=data, **layout)

    def info(self, topic, time_ns, baseline_m, k1=0):
        numbers = {
            "d": [k1, 0, 0, 0, 0],
            "k": [200, 0, 80, 0, 200, 45, 0, 0, 1],
            "r": [1, 0, 0, 0, 1, 0, 0, 0, 1],
            "p": [200, 0, 80, -200 * baseline_m, 0, 200, 45, 0, 0, 0, 1, 0],
        }
        fields = {k.upper() if self.ros1 else k: np.array(v, float) for k, v in numbers.items()}
        fields["roi"] = self.store.types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False)
        fields.update(height=90, width=160, distortion_model="plumb_bob", binning_x=0, binning_y=0)
        self.write(topic, "CameraInfo", time_ns, **fields)

    def pair(self, number, pair, name="image_raw", encoding="mono8", baseline_m=0.1, k1=0, rig=""):
        """As drivers do, it puts each camera_info after its image."""
        time_ns = START_NS + number * PERIOD_NS
        for side, image, offset_m in zip(["left", "right"], pair, [0, baseline_m]):
            self.image(f"{rig}/{side}/{name}", time_ns, image, encoding)
            self.info(f"{rig}/{side}/camera_info", time_ns, offset_m, k1)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run_command(*words, status=0):
        monkeypatch.chdir(tmp_path)
        start = ["cstereo-bag", "--backend", "cpu", "--disparities", "32"]
        monkeypatch.setattr("sys.argv", [*start, *map(str, words)])
        outcome, said = main(), capsys.readouterr().err
        assert outcome == status, said
        return said

    return run_command


def depths_mm(folder):
    return [np.median(np.array(Image.open(path))) for path in sorted(folder.iterdir())]


@pytest.mark.parametrize("kind", ["bag", "db3", "mcap"])
def test_each_kind_of_bag_is_matched_with_its_camera_info(run, tmp_path, pair, expected, kind):
    with Bag(tmp_path, kind) as bag:
        bag.pair(0, pair)
        bag.pair(1, pair, baseline_m=0.2)
    said = run(bag.path, "-o", "maps", "--depth", "depth", "--cloud", "cloud", "--times", "t.csv")
    assert "matched 2 of 2 pairs" in said
    cstereo.write_disparity(tmp_path / "expected.png", expected)
    assert (tmp_path / "maps/000001.png").read_bytes() == (tmp_path / "expected.png").read_bytes()
    assert depths_mm(tmp_path / "depth") == pytest.approx([2500, 5000], rel=0.02)
    assert (tmp_path / "cloud/000000.ply").read_bytes().startswith(b"ply")
    assert (tmp_path / "t.csv").read_text().split() == [
        "pair,time_ns,capture_time_ns",
        f"000000,0,{START_NS}",
        f"000001,{PERIOD_NS},{START_NS + PERIOD_NS}",
    ]
    for file in bag.path.glob(f"*.{kind}"):
        run(file, "--depth", "alone")
        assert depths_mm(tmp_path / "alone") == depths_mm(tmp_path / "depth")


def test_an_oaks_negative_tx_on_the_left_and_images_that_are_swapped(run, tmp_path, pair):
    with Bag(tmp_path) as bag:
        for side, image, offset_m in zip(["left", "right"], pair[::-1], [0.1, 0]):
            bag.info(f"/oak/{side}/camera_info", START_NS, offset_m)
            bag.image(f"/oak/{side}/image_raw", START_NS, image)
    assert "depthai-ros" in run(bag.path, "--depth", "depth", "--swap")
    assert depths_mm(tmp_path / "depth") == pytest.approx([2500], rel=0.02)


def test_a_focal_length_and_the_files_that_are_in_the_way(run, tmp_path, pair):
    with Bag(tmp_path) as bag:
        bag.pair(0, pair)
    words = bag.path, "--depth", "depth", "--focal", 100, "--baseline", 0.1
    run(*words)
    first = tmp_path / "depth/000000.png"
    assert depths_mm(first.parent) == pytest.approx([1250], rel=0.02)
    first.rename(first.with_name("000001.png"))
    assert "to depth/earlier" in run(*words)
    assert (tmp_path / "depth/earlier/000001.png").exists()
    Image.fromarray(pair[0]).save(first)
    assert "another kind of file" in run(*words, status=2)


def test_scans_and_overlays(run, tmp_path, pair):
    with Bag(tmp_path) as bag:
        bag.pair(0, pair)
    flags = ["--camera-height", 0.5]
    run(bag.path, "--scan", "scans", "--overlay", "pictures", *flags)
    angles, ranges, _ = np.loadtxt(tmp_path / "scans/000000.csv", delimiter=",", skiprows=1).T
    assert np.nanmedian(ranges * np.cos(angles)) == pytest.approx(2.5, rel=0.02)
    assert np.shape(Image.open(tmp_path / "pictures/000000.png")) == (90, 160, 3)


def test_compressed_and_colour_images(run, tmp_path, pair):
    colour = [np.dstack([image, image // 2, image // 4]) for image in pair]
    forms = {
        "/a": (pair, "image_raw/compressed", "mono8; png compressed"),
        "/b": (colour, "image_raw/compressed", "rgb8; jpeg compressed"),
        "/c": (colour, "image_raw", "rgb8"),
        "/d": (pair, "image_raw/compressed", "bayer_rggb8; png compressed"),
        "/e": (pair, "image_raw", "bayer_rggb8"),
    }
    with Bag(tmp_path) as bag:
        for rig, form in forms.items():
            bag.pair(0, *form, rig=rig)
    assert "several stereo cameras" in run(bag.path, "-o", "maps", status=2)
    clouds = {}
    for rig, (_, name, _) in forms.items():
        topics = ["--left", f"{rig}/left/{name}", "--right", f"{rig}/right/{name}"]
        run(bag.path, *topics, "--depth", "depth", "--cloud", ".", "--cloud-format", "pcd")
        assert depths_mm(tmp_path / "depth") == pytest.approx([2500], rel=0.02)
        clouds[rig] = (tmp_path / "000000.pcd").read_bytes()[-160 * 90 * 16 :]
    assert clouds["/d"] == clouds["/e"] != clouds["/a"]
    for rig in "/b", "/c":
        blue, _, red = np.frombuffer(clouds[rig], np.uint8).reshape(-1, 16)[:, 12:15].mean(0)
        assert red > 3 * blue


def test_rectified_images_are_not_rectified_again(run, tmp_path, pair):
    with Bag(tmp_path) as bag:
        bag.pair(0, pair, "image_rect", k1=-0.2)
    for flags, untouched in ([], True), (["--images", "raw"], False):
        run(bag.path, "--rectified", "pairs", *flags)
        written = np.array(Image.open(tmp_path / "pairs/000000.png"))
        assert np.array_equal(written, np.hstack(pair)) == untouched


def test_free_running_cameras_a_lost_frame_and_a_bad_one(run, tmp_path, pair):
    with Bag(tmp_path) as bag:
        for number in range(6):
            time_ns = START_NS + number * PERIOD_NS
            bag.image("/cam0/image_raw", time_ns, pair[0], "32FC1" if number == 4 else "mono8")
            if number != 2:
                bag.image("/cam1/image_raw", time_ns + 7000000, pair[1])
    assert "--calibration FILE" in run(bag.path, "-o", "maps", status=1)
    said = run(bag.path, "-o", "maps", "--no-calibration", "--times", "t.csv", status=1)
    assert "skipped pair 3: the left image has the encoding '32FC1'" in said
    assert "matched 4 of 5 pairs, with a skew of up to 7.00 ms; images without a partner: 1" in said
    times_ns = np.loadtxt(tmp_path / "t.csv", np.int64, delimiter=",", skiprows=1)[:, 1]
    assert list(times_ns // PERIOD_NS) == [0, 1, 3, 5]


def test_what_is_no_bag_or_no_setting_is_named(run, tmp_path, pair):
    with Bag(tmp_path, "bag") as bag:
        bag.pair(0, pair)
    (tmp_path / "cut.bag").write_bytes(bag.path.read_bytes()[:9000])
    (tmp_path / "text.db3").write_text("not a database")
    for name in "cut.bag", "text.db3", "absent.mcap":
        assert f"cannot read {name}" in run(name, "-o", "maps", status=1)
    assert "p1 is 900" in run(bag.path, "-o", "maps", "--p1", 900, status=2)
    assert "own folder" in run(bag.path, "-o", "maps", "--depth", "maps", status=2)
    assert not (tmp_path / "maps").exists()


def test_the_times_end_with_the_last_pair_that_was_written(run, tmp_path, pair, monkeypatch):
    with Bag(tmp_path) as bag:
        for number in range(5):
            bag.pair(number, pair)

    def rows_after(problem):
        assert problem in run(bag.path, "-o", "maps", "--times", "t.csv", status=1)
        return [row[:6] for row in (tmp_path / "t.csv").read_text().split()[1:]]

    def write_until_full(path, view):
        if path.endswith(b"000002.png"):
            raise cstereo.Error("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr("cstereo._io.write_disparity", write_until_full)
        assert rows_after("the disk is full") == ["000000", "000001"]

    def stop_early(pairs, whole=cstereo._bag.Pairs.__iter__):
        yield from itertools.islice(whole(pairs), 3)
        raise cstereo.Error("the bag is damaged")

    monkeypatch.setattr("cstereo._bag.Pairs.__iter__", stop_early)
    assert rows_after("the bag is damaged") == ["000000", "000001", "000002"]
    assert len(list((tmp_path / "maps").iterdir())) == 3


def test_notices_name_the_commands_flags(run, tmp_path, pair):
    with Bag(tmp_path, "bag") as bag:
        bag.pair(0, pair[::-1])
    assert "try --min-disparity" in run(bag.path, "-o", "maps")
