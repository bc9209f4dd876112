"""The page in a browser, and the example for Rerun."""

import json
import runpy
import subprocess
import sys
from unittest.mock import MagicMock
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pytest

import cstereo

pytestmark = pytest.mark.skipif(not cstereo.system_info().reads_rigs, reason="a core-only build")


def ask(page, path, body=None):
    request = Request(page.url + path, body, method="PUT" if body else "GET")
    try:
        return build_opener(ProxyHandler({})).open(request, timeout=60).read()
    except HTTPError as refusal:
        return refusal.read()


def state_of(page):
    return json.loads(ask(page, "state").decode())


def test_a_viewer_gets_the_cloud_and_the_program_only_its_own_outputs(options, pair, geometry):
    pipeline = cstereo.Pipeline(options, geometry)
    with cstereo.WebPage(pipeline, 0) as page:
        assert ask(page, "cloud") == b""
        # They come so quickly that only some have the cloud, and probably not the last.
        frames = [pipeline.process(*pair, "depth_m", origin="stills") for _ in range(4)]
        assert len(ask(page, "cloud")) > 10 * 10000
        assert state_of(page)["distance"] == f"{frames[1].depth_m[45, 80]:.2f} m"
        assert (frames[1].points, frames[1].disparity, frames[1].ground) == (None, None, None)
        assert frames[1].verdict == frames[0].verdict  # A wall has no ground.
        pipeline.set_rig(None)  # There can be no cloud now, which must not fail the program.
        assert all(pipeline.process(*pair).disparity is not None for _ in range(2))
        assert b"needs a calibration" in ask(page, "cloud")
    with pytest.raises(OSError):
        ask(page, "state")
    assert pipeline.process(*pair).disparity is not None


def test_settings_go_both_ways_and_may_be_refused(options, pair):
    pipeline = cstereo.Pipeline(options)

    def change(**settings):
        if "temporal" in settings:
            raise ValueError("not on this robot")
        pipeline.change(**settings)

    with cstereo.WebPage(pipeline, 0, change=change) as page:
        pipeline.process(*pair)
        for name, text in [("preset", "fast"), ("roi", "[8, 8, 100, 50]"), ("p1", "preset")]:
            assert ask(page, f"settings/{name}", text.encode()) == text.encode()
        assert (pipeline.settings["preset"], pipeline.settings["roi"]) == ("fast", (8, 8, 100, 50))
        assert ask(page, "settings/temporal", b"true") == b"not on this robot"
        assert b"160x90" in ask(page, "settings/roi", b"[100, 0, 100, 50]")
        pipeline.change(disparities=48)
        assert state_of(page)["settings"]["disparities"] == "48"
        with pytest.raises(cstereo.Error, match="has a page already"):
            cstereo.WebPage(pipeline, 0)
    with pytest.raises(cstereo.OptionError, match="must be PORT or ADDRESS:PORT"):
        cstereo.WebPage(pipeline, "robot")


def test_a_program_may_end_with_its_page_open():
    program = "import cstereo; cstereo.WebPage(cstereo.Pipeline(backend='cpu'), 0)"
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)


def test_the_rerun_example_puts_the_scan_under_what_the_camera_sees(sample, monkeypatch):
    rerun = MagicMock()
    monkeypatch.setitem(sys.modules, "rerun", rerun)
    source = f"filesrc location={sample / 'moving.avi'} ! decodebin ! identity eos-after=15"
    monkeypatch.setattr("sys.argv", ["", source, str(sample / "moving.yaml")])
    runpy.run_path(str(sample.parents[1] / "examples" / "rerun_viewer.py"))
    (places,), _ = rerun.Points3D.call_args
    # The camera is 1.05 m high and tilted by 0.2 rad. A pole stands 0.78 m right, 2.25 m ahead.
    up, ahead = (0, -np.cos(0.2), -np.sin(0.2)), (0, -np.sin(0.2), np.cos(0.2))
    assert places @ up == pytest.approx(np.full(len(places), -1.05), abs=0.05)
    assert np.hypot(places[:, 0] - 0.78, places @ ahead - 2.25).min() < 0.15
