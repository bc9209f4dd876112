import numpy as np
import pytest

import cstereo

RIG = """cstereo_rig: 1
length_unit: m
image_size: [320, 180]
left: &camera
  focal_px: [300, 300]
  principal_point_px: [159.5, 89.5]
  lens: radial-tangential
  distortion: [-0.05, 0, 0, 0, 0]
right: *camera
translation: [-0.1, 0, 0]
"""

needs_rigs = pytest.mark.skipif(not cstereo.system_info().reads_rigs, reason="a core-only build")


def test_depth_and_points_follow_the_geometry(options, pair, expected, geometry):
    depth = np.empty((90, 160), np.float32)
    points = np.empty((90, 160, 4), np.float32)
    disparity = cstereo.Matcher(options, geometry).compute(*pair, depth_m=depth, points=points)
    assert np.array_equal(disparity, expected)

    z = np.where(expected == cstereo.INVALID_DISPARITY, np.nan, 200 * 0.1 / (expected / 16 + 2))
    rows, columns = np.indices(z.shape)
    np.testing.assert_allclose(depth, z, rtol=1e-5)
    position = np.dstack([(columns - 80) * z / 200, (rows - 45) * z / 250, z])
    np.testing.assert_allclose(points[..., :3], position, rtol=1e-5)
    assert (points.view(np.uint8)[..., 12:15] == pair[0][..., None]).all()


def test_refuses_depth_that_it_cannot_know(options, pair, geometry):
    depth = np.empty((90, 160), np.float32)
    for rig, message in [
        (None, "made with a rig"),
        (geometry._replace(baseline_m=0), "baseline"),
        (geometry._replace(width=320), "320x90"),
    ]:
        with pytest.raises(cstereo.Error, match=message):
            cstereo.Matcher(options, rig).compute(*pair, depth_m=depth)
    with pytest.raises(TypeError, match="rig is of type str"):
        cstereo.Matcher(options, "rig.yaml")


def read_pfm(path):
    _, size, _, pixels = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(pixels, np.float32).reshape(height, width)[::-1]


@pytest.fixture
def distorted(tmp_path):
    """A rig file for twice the size of `pair`, with lenses that need rectifying."""
    path = tmp_path / "caméra rig.yaml"
    path.write_text(RIG)
    return path


@needs_rigs
def test_a_rig_file_gives_the_commands_depth(command, options, pair, distorted, tmp_path):
    from PIL import Image

    images = [tmp_path / "left.png", tmp_path / "right.png"]
    for image, path in zip(pair, images):
        Image.fromarray(image).save(path)
    outputs = ["-o", tmp_path / "map.pfm", "--depth", tmp_path / "depth.pfm"]
    command("match", *images, "--disparities", 32, "--calibration", distorted, *outputs)

    rig = cstereo.read_rig(distorted, width=160, height=90)
    depth = np.empty((rig.geometry.height, rig.geometry.width), np.float32)
    cstereo.Matcher(options, rig).compute(*pair, depth_m=depth)
    assert np.isfinite(depth).mean() > 0.5
    np.testing.assert_array_equal(depth, read_pfm(tmp_path / "depth.pfm"))
    assert any("320x180" in note for note in rig.notes)


@needs_rigs
def test_hints_and_faults_of_rig_files(distorted, tmp_path):
    size = {"width": 160, "height": 90}
    rig = cstereo.read_rig(str(distorted), baseline_m=0.25, **size)
    assert rig.geometry.baseline_m == pytest.approx(0.25)
    assert cstereo.read_rig(focal_px=120, baseline_m=0.25, **size).geometry.focal_px == 120
    with pytest.raises(cstereo.Error, match="has no 'absent'"):
        cstereo.read_rig(distorted, keys="K1=absent", **size)
    with pytest.raises(cstereo.OptionError):
        cstereo.read_rig(distorted, metres_per_unit=-1, **size)
    with pytest.raises(cstereo.Error, match=r"absent\\xff.yaml"):
        cstereo.read_rig(tmp_path / "absent\udcff.yaml", **size)


@pytest.mark.skipif(cstereo.system_info().reads_rigs, reason="a full build")
def test_a_core_only_build_says_how_to_read_rigs(distorted):
    with pytest.raises(cstereo.Error, match="CSTEREO_CORE_ONLY=OFF"):
        cstereo.read_rig(distorted, width=160, height=90)


@needs_rigs
def test_messages_name_keywords_and_leave_paths_as_they_are(tmp_path):
    path = tmp_path / "--calibration-size hints.width.yaml"
    path.write_text(RIG)
    with pytest.raises(cstereo.Error) as error:
        cstereo.Pipeline(rig=cstereo.read_rig(path)).process(*np.zeros((2, 90, 90), np.uint8))
    assert str(error.value).startswith(f"{path}: ")
    assert str(error.value).endswith(" give calibrated_size")


@needs_rigs
def test_a_list_of_files_a_crop_and_a_field_of_view(distorted):
    def geometry(**keywords):
        return cstereo.read_rig([distorted], **keywords).geometry

    assert geometry() == cstereo.read_rig(distorted).geometry
    assert geometry(field_of_view_deg=90).focal_px == pytest.approx(160, rel=0.01)
    cropped = geometry(width=160, height=90, calibration_fit="crop")
    assert cropped.focal_px == pytest.approx(geometry().focal_px, rel=0.1)
    with pytest.raises(cstereo.OptionError, match="calibration_fit is 'zoom'"):
        geometry(calibration_fit="zoom")
    with pytest.raises(TypeError, match="a path is of type int"):
        cstereo.read_rig([distorted, 2])
