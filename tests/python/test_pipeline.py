import gc

import numpy as np
import pytest

import cstereo


def test_a_frame_has_what_was_asked_for_and_outlives_its_pipeline(
    options, pair, expected, geometry
):
    depth, points = np.empty((90, 160), np.float32), np.empty((90, 160, 4), np.float32)
    confidence = np.empty((90, 160), np.uint8)
    matcher = cstereo.Matcher(options, geometry)
    matcher.compute(*pair, confidence=confidence, depth_m=depth, points=points)
    wanted = {"disparity": expected, "confidence": confidence, "left": pair[0], "right": pair[1]}
    wanted.update(depth_m=depth, points=points)

    pipeline = cstereo.Pipeline(options, geometry)
    frames = {name: pipeline.process(*pair, name, time_ns=7) for name in [*wanted, "depth_mm"]}
    pipeline.process(pair[1], pair[0], wanted)
    del pipeline
    gc.collect()
    for name, array in wanted.items():
        assert getattr(frames[name], name).dtype == array.dtype
        assert getattr(frames[name], name).tobytes() == array.tobytes()
    frame = frames["depth_mm"]
    np.testing.assert_allclose(frame.depth_mm, np.nan_to_num(depth) * 1000, atol=0.501)
    assert (frame.time_ns, frame.geometry, frame.disparity, frame.left) == (7, geometry, None, None)
    assert not frame.depth_mm.flags.writeable


def test_an_array_keeps_its_pixels_without_its_frame(options, pair, expected):
    pipeline = cstereo.Pipeline(options)
    disparity = pipeline.process(*pair).disparity
    gc.collect()
    pipeline.process(pair[1], pair[0])
    assert np.array_equal(disparity, expected)


def test_pairs_in_flight_come_back_in_order_with_their_own_outputs(options, pair, expected):
    pipeline = cstereo.Pipeline(options)
    pipeline.submit(*pair, time_ns=1)
    with pytest.raises(cstereo.Error, match="90"):
        pipeline.submit(pair[0], pair[1][:50], "confidence")
    pipeline.submit(*pair, "left", time_ns=2)
    with pytest.raises(cstereo.Error, match="in flight"):
        pipeline.process(*pair)
    assert pipeline.in_flight == 2
    first, second = pipeline.receive(), pipeline.receive()
    assert (first.time_ns, first.left, second.time_ns, second.disparity) == (1, None, 2, None)
    assert np.array_equal(first.disparity, expected) and np.array_equal(second.left, pair[0])
    with pytest.raises(cstereo.Error, match="no pair is in flight"):
        pipeline.receive()


def test_health_and_notices(options, pair):
    pipeline = cstereo.Pipeline(options)
    good = pipeline.process(*pair)
    assert (good.health.evidence, good.health.warnings, good.notices) == ("enough", {}, ())
    assert good.health.least_disparity == good.health.greatest_disparity == 8
    swapped = [pipeline.process(pair[1], pair[0]) for _ in range(2)]
    assert [list(frame.health.warnings) for frame in swapped] == [["swapped"]] * 2
    assert [len(frame.notices) for frame in swapped] == [1, 0]
    assert "try min_disparity=" in swapped[0].notices[0]
    assert good.verdict == ("good", "working")
    assert swapped[1].verdict == ("warning", swapped[1].health.warnings["swapped"])
    assert cstereo.verdict_while_waiting(3) == ("fault", "no pair for 3 s")
    assert cstereo.Pipeline(options, health_check=False).process(*pair).health is None


def test_settings_are_keywords_and_may_change(options, pair, expected):
    pipeline = cstereo.Pipeline(options, live=True, engine="staged", disparities=4, opacity=0.25)
    assert not np.array_equal(pipeline.process(*pair).disparity, expected)
    pipeline.change(disparities=32)
    for wrong in [{"disparities": 900}, {"disparity": 9}, {"health_check": "no"}]:
        with pytest.raises(cstereo.OptionError, match=next(iter(wrong))):
            pipeline.change(**wrong)
    assert np.array_equal(pipeline.process(*pair).disparity, expected)
    later = {"engine": "staged", "opacity": 0.25, "health_check": True}
    assert {**options._asdict(), **later}.items() <= pipeline.settings.items()
    with pytest.raises(cstereo.OptionError, match="'depth' is not an output"):
        pipeline.process(*pair, ["depth"])


def test_a_matcher_takes_only_its_own_settings(options, pair, expected):
    assert np.array_equal(cstereo.Matcher(options, engine="staged").compute(*pair), expected)
    with pytest.raises(cstereo.OptionError, match="of Pipeline"):
        cstereo.Matcher(options, self_calibrate=True)


def test_the_commands_dsi_is_the_pipelines(command, options, pair, tmp_path):
    from PIL import Image

    images = [tmp_path / "left.png", tmp_path / "right.png"]
    for image, path in zip(pair, images):
        Image.fromarray(image).save(path)
    path = tmp_path / "costs.npy"
    command("match", *images, "--disparities", 32, "-o", tmp_path / "map.png", "--dsi", path)
    costs = np.load(path)
    assert costs.shape == (90, 160, 32) and not costs[:, 16:-4, 8].any()
    assert np.array_equal(costs, cstereo.Pipeline(options).process(*pair, "dsi").dsi)


def test_sick_cameras_are_named_and_give_no_depth(options, pair):
    pipeline = cstereo.Pipeline(options, fill_holes=True)
    moved = [np.roll(pair[0], shift, axis=1) for shift in range(3)]
    frames = [pipeline.process(left, pair[1], capture_time_ns=5) for left in moved]
    assert [frame.right_camera for frame in frames] == ["working", "working", "frozen"]
    assert (frames[2].camera_fault, frames[2].capture_time_ns) == ("the right camera is frozen", 5)
    assert (frames[2].disparity == np.iinfo(np.int16).min).all()
    assert not any(pipeline.process(left, pair[1], origin="stills").camera_fault for left in moved)
    assert pipeline.process(np.zeros_like(pair[0]), pair[1]).left_camera == "dark"
    with pytest.raises(cstereo.OptionError, match="must be one of camera"):
        pipeline.process(*pair, origin="file")


def test_finish_brings_the_notice_of_the_last_live_check(options, pair):
    pipeline = cstereo.Pipeline(options, live=True)
    notices = pipeline.process(pair[1], pair[0]).notices + pipeline.finish()
    assert len(notices) == 1 and "swapped" in notices[0]
    assert pipeline.finish() == ()


def test_the_rig_may_change(options, pair, geometry):
    pipeline = cstereo.Pipeline(options, geometry)
    before = pipeline.process(*pair, "depth_m").depth_m
    pipeline.set_rig(geometry._replace(baseline_m=0.2))
    np.testing.assert_allclose(pipeline.process(*pair, "depth_m").depth_m, 2 * before, rtol=1e-6)


def test_the_table_has_every_setting():
    assert {row.name for row in cstereo.option_table()} == set(cstereo.Pipeline().settings)


@pytest.mark.skipif(not cstereo.system_info().reads_rigs, reason="a core-only build")
def test_a_live_pipeline_calibrates_itself_and_gives_the_corrected_rig(sample, tmp_path):
    from PIL import Image

    left, right = (np.asarray(Image.open(sample / name)) for name in ["left.png", "right.png"])
    lower = np.roll(right, 2, axis=0)
    settings = {"backend": "cpu", "disparities": 64, "roi": (300, 200, 64, 32)}
    pipeline = cstereo.Pipeline(rig=cstereo.read_rig(sample / "rig.yaml"), live=True, **settings)
    assert pipeline.settings["self_calibrate"] == "auto"
    frames = [pipeline.process(left, lower, origin="video") for _ in range(40)]
    assert not any(frames[0].correction)
    assert frames[-1].correction.rows_px == pytest.approx(2, abs=0.05)
    assert any("self-calibration: the rows" in text for frame in frames for text in frame.notices)

    cstereo.write_rig(tmp_path / "corrected.yaml", frames[-1].rig)
    for rig in [frames[-1].rig, cstereo.read_rig(tmp_path / "corrected.yaml")]:
        again = cstereo.Pipeline(rig=rig, **settings).process(left, lower)
        assert np.array_equal(again.disparity, frames[-1].disparity)

    alone = cstereo.Pipeline(self_calibrate=True, **settings).process(left, lower)
    assert alone.rig is None and alone.correction.rows_px == pytest.approx(2, abs=0.05)
    with pytest.raises(TypeError, match="must be a Rig"):
        cstereo.write_rig(tmp_path / "none.yaml", alone.rig)
