import gc
import time

import numpy as np
import pytest

import cstereo

pytestmark = pytest.mark.skipif(not cstereo.system_info().reads_rigs, reason="a core-only build")

NOISE = "videotestsrc is-live=true pattern=snow ! video/x-raw,format=GRAY8,width=192,height=48"


def test_a_video_gives_the_commands_depth(command, options, sample, tmp_path):
    video, rig = sample / "moving.avi", sample / "moving.yaml"
    flags = ["--backend", "cpu", "--disparities", 32, "--calibration", rig, "--frames", 2]
    command("live", "--headless", "--source", video, *flags, "--maps", tmp_path)
    pipeline = cstereo.Pipeline(options, cstereo.read_rig(rig))
    with cstereo.Camera(pipeline, video, outputs=["disparity", "depth_m"]) as camera:
        for number, frame in zip(range(2), camera):
            cstereo.write_disparity(tmp_path / "ours.png", frame.disparity)
            theirs = tmp_path / f"{number:06}.png"
            assert (tmp_path / "ours.png").read_bytes() == theirs.read_bytes()
            assert np.isfinite(frame.depth_m).mean() > 0.5
    assert frame.time_ns > 0 and not camera.live
    assert list(camera) == []
    with pytest.raises(cstereo.Error, match="closed"):
        camera.read()


def test_two_files_give_every_pair_and_then_end(options, pair, expected, tmp_path):
    sources = []
    for side, image in zip("lr", pair):
        (tmp_path / side).write_bytes(image.tobytes() * 3)
        parse = "rawvideoparse format=gray8 width=160 height=90"
        sources.append(f"filesrc location={tmp_path / side} ! {parse}")
    pipeline = cstereo.Pipeline(options)
    camera = cstereo.Camera(pipeline, *sources)
    frames = list(camera)
    assert [frame.time_ns for frame in frames] == [0, 40000000, 80000000]
    assert all(np.array_equal(frame.disparity, expected) for frame in frames)
    assert camera.ended and camera.read() is None and camera.counts == (0, 0, 0, 0)


def test_views_that_are_padded_and_swapped(options, pair, expected, tmp_path):
    padding = np.zeros((90, 4), np.uint8)
    (tmp_path / "frame").write_bytes(np.hstack([padding, pair[1], padding, pair[0]]).tobytes())
    parse = "rawvideoparse format=gray8 width=328 height=90"
    source = f"filesrc location={tmp_path / 'frame'} ! {parse}"
    views = 4, 0, 160, 90, 168, 0
    (frame,) = cstereo.Camera(cstereo.Pipeline(options), source, views=views, swap=True)
    assert np.array_equal(frame.disparity, expected)


def test_a_live_camera_stamps_its_frames_which_outlive_it(options):
    start_s = time.time()
    camera = cstereo.Camera(cstereo.Pipeline(options, live=True), NOISE, layout="top-bottom")
    frame = camera.read("left")
    assert camera.live
    pixels = frame.left.copy()
    del camera
    gc.collect()
    assert start_s - 1 < frame.capture_time_ns / 1e9 < time.time() + 1
    assert frame.disparity is None and pixels.shape == (24, 192)
    assert np.array_equal(frame.left, pixels)


def test_a_failing_camera_is_told_of_and_reconnected(options):
    notices = []
    failing = NOISE + " ! identity error-after=3"
    camera = cstereo.Camera(cstereo.Pipeline(options), failing, on_notice=notices.append)
    while camera.counts.reconnections == 0:
        assert next(camera).disparity.shape == (48, 96)
    assert "videotestsrc" in notices[0]


def test_a_silent_camera_times_out_and_is_given_up(options):
    silent = NOISE + " ! identity drop-probability=1"
    camera = cstereo.Camera(cstereo.Pipeline(options), silent, give_up_s=0.3)
    assert camera.read(timeout_s=0) is None and not camera.ended
    with pytest.raises(cstereo.Error, match="gave up"):
        next(camera)


def test_what_cannot_be_opened_is_named(options, tmp_path):
    pipeline = cstereo.Pipeline(options)
    with pytest.raises(cstereo.Error, match="absent.avi"):
        cstereo.Camera(pipeline, tmp_path / "absent.avi")
    with pytest.raises(cstereo.OptionError, match="layout is 'beside'"):
        cstereo.Camera(pipeline, NOISE, layout="beside")
    with pytest.raises(cstereo.OptionError, match="number of sources"):
        cstereo.Camera(pipeline)
