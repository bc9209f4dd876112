import runpy

import numpy as np
import pytest
from PIL import Image

import cstereo

needs_libraries = pytest.mark.skipif(
    not cstereo.system_info().reads_rigs, reason="a core-only build"
)
YARD = cstereo.Geometry(640, 400, 520.0, 520.0, 319.5, 319.5, 199.5, 0.16)


@pytest.fixture
def yard(sample):
    """The camera is 1.05 m high and tilted by 0.2 rad. A pole stands 0.78 m right, 2.25 m ahead."""
    return [np.array(Image.open(sample / f"{side}.png"))[..., ::-1] for side in ["left", "right"]]


def test_the_ground_and_the_scan_of_the_sample(yard):
    frame = cstereo.Pipeline(rig=YARD, backend="cpu", min_depth_m=1.2).process(*yard, "scan")
    assert (frame.min_disparity, frame.disparities, frame.disparity) == (0, 80, None)
    ground, scan = frame.ground, frame.scan
    assert ground.known and ground.state == "found"
    assert ground[1:4] == pytest.approx((1.05, 0.2, 0), abs=0.01)
    assert ground.up == pytest.approx((0, -np.cos(0.2), -np.sin(0.2)), abs=0.01)
    assert scan.angles_rad.shape == scan.ranges_m.shape == scan.clear_m.shape
    assert np.diff(scan.angles_rad) == pytest.approx(scan.angle_step_rad)
    pole = np.abs(scan.angles_rad + np.arctan2(0.78, 2.25)) < 0.02
    assert np.nanmin(scan.ranges_m[pole]) == pytest.approx(np.hypot(0.78, 2.25), rel=0.03)
    assert 1.5 < scan.blind_range_m < 1.8 < scan.range_max_m


def test_a_wall_without_a_ground_is_marked_and_nothing_is_clear(options, pair, geometry):
    pipeline = cstereo.Pipeline(options, geometry)
    frame = pipeline.process(*pair, "scan")
    assert not frame.ground.known and not frame.scan.clear_m.any()
    assert np.isfinite(frame.scan.ranges_m).mean() > 0.8
    assert "no ground" in frame.notices[0]
    assert pipeline.process(*pair).ground is None
    pipeline.change(camera_height_m=0.5)
    frame = pipeline.process(*pair, "ground")
    assert frame.ground[:2] == ("given", 0.5) and frame.scan is None
    with pytest.raises(cstereo.Error, match="baseline"):
        cstereo.Pipeline(options).process(*pair, "scan")


def test_decimated_arrays_have_the_depth_geometrys_size(options, pair, geometry):
    outputs = ["disparity", "depth_m", "depth_mm", "points", "overlay"]
    full = cstereo.Pipeline(options, geometry).process(*pair, outputs)
    frame = cstereo.Pipeline(options, geometry, decimate=5).process(*pair, outputs)
    assert frame.depth_geometry[:3] == (32, 18, 40) and full.depth_geometry == geometry
    assert (frame.depth_mm.shape, frame.points.shape) == ((18, 32), (18, 32, 4))
    assert (frame.disparity.shape, frame.overlay.shape) == ((90, 160), (90, 160, 3))
    squares = full.depth_m.reshape(18, 5, 32, 5)
    np.testing.assert_array_equal(frame.depth_m, np.fmin.reduce(np.fmin.reduce(squares, 3), 1))


@needs_libraries
def test_a_mask_is_read_from_its_file(options, pair, expected, tmp_path):
    mask = np.full((90, 160), 255, np.uint8)
    mask[60:] = 0
    cstereo.write_image(tmp_path / "mask.png", mask)
    frame = cstereo.Pipeline(options, mask=tmp_path / "mask.png").process(*pair)
    assert np.array_equal(frame.disparity, np.where(mask, expected, cstereo.INVALID_DISPARITY))


@needs_libraries
def test_show_scan_adds_the_view_from_above_to_the_overlay(yard):
    pipeline = cstereo.Pipeline(rig=YARD, backend="cpu", disparities=64)
    plain = pipeline.process(*yard, "overlay", origin="stills").overlay
    pipeline.change(show_scan=True)
    changed = (pipeline.process(*yard, "overlay", origin="stills").overlay != plain).any(axis=2)
    assert changed[20:170, 420:620].mean() > 0.9
    assert not changed[200:].any() and not changed[:, :320].any()


@needs_libraries
def test_a_scan_file_is_the_commands(command, yard, sample, tmp_path):
    images, rig = [sample / "left.png", sample / "right.png"], sample / "rig.yaml"
    flags = ["--disparities", 64, "--calibration", rig, "-o", tmp_path / "map.png"]
    command("match", *images, *flags, "--scan", tmp_path / "theirs.csv")
    frame = cstereo.Pipeline(rig=cstereo.read_rig(rig), disparities=64).process(*yard, "scan")
    cstereo.write_scan(tmp_path / "ours.csv", frame.scan)
    assert (tmp_path / "ours.csv").read_text() == (tmp_path / "theirs.csv").read_text()
    rows = np.loadtxt(tmp_path / "ours.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(rows.T, frame.scan[:3], atol=1e-4)


@needs_libraries
def test_the_example_finds_the_nearest_obstacle(sample, monkeypatch, capsys):
    source = f"filesrc location={sample / 'moving.avi'} ! decodebin ! identity eos-after=3"
    monkeypatch.setattr("sys.argv", ["", source, str(sample / "moving.yaml")])
    runpy.run_path(str(sample.parents[1] / "examples" / "nearest_obstacle.py"))
    # A ball is 2.03 m away as the video begins.
    number, unit = capsys.readouterr().out.splitlines()[0].split()
    assert (float(number), unit) == (pytest.approx(2.03, rel=0.03), "m")


@needs_libraries
def test_the_example_gives_the_distance_of_a_box(sample, monkeypatch, capsys):
    source = f"filesrc location={sample / 'moving.avi'} ! decodebin ! identity eos-after=3"
    box = ["162", "124", "74", "72"]  # The blue ball.
    monkeypatch.setattr("sys.argv", ["", source, str(sample / "moving.yaml"), *box])
    example = runpy.run_path(str(sample.parents[1] / "examples" / "box_distance.py"))
    number, unit = capsys.readouterr().out.splitlines()[0].split()[-2:]
    assert (float(number), unit) == (pytest.approx(2.2, rel=0.1), "m")
    frame = example["frame"]
    blue, green, red = np.median(frame.colour[70:110, 185:215], axis=(0, 1))  # A green barrel.
    assert green > max(blue, red) + 20
    assert np.isnan(example["distance_m"](frame.depth_m, (-90, 0, 40, 40)))
