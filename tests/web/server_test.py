"""What `cstereo live --web` answers, and to whom."""

import io
import json
import socket
import struct
import subprocess
import unittest
import zipfile
from pathlib import Path

from live import COMMAND, Live, eventually

PATHS = [
    "/",
    "/controls",
    "/state",
    "/picture.jpg",
    "/cloud",
    "/scan",
    "/snapshot.zip",
    "/settings.yaml",
]


class Viewing(unittest.TestCase):
    def test_pictures_are_encoded_only_when_they_are_asked_for(self):
        live = Live(self)
        live.goes_on(5)
        self.assertEqual(live.state()["pictures_encoded"], 0)
        pictures = {live.picture(view) for view in ["overlay", "map", "confidence", "pair"]}
        self.assertEqual([picture[:2] for picture in pictures], [b"\xff\xd8"] * 4)
        live.goes_on(5)
        self.assertEqual(live.state()["pictures_encoded"], 4)
        self.assertEqual(live.ask("/picture.jpg?view=other").status, 400)
        self.assertEqual(live.ask("/../rig.yaml").status, 404)

    def test_the_state_has_distance_rate_latency_and_health(self):
        live = Live(self)
        live.goes_on(3)
        for y, metres in [(0.25, 2), (0.75, 1)]:
            number, unit = live.state(f"x=0.5&y={y}")["distance"].split()
            self.assertAlmostEqual(float(number), metres, delta=0.1)
            self.assertEqual(unit, "m")
        self.assertEqual(live.state("x=-1e300&y=1e300")["fault"], "")
        self.assertRegex(live.state()["statistics"], r"^[\d.]+ fps, latency [\d.]+ ms, dropped 0")
        eventually(lambda: live.state()["health"] == "good")
        live.put("disparities", "8")
        eventually(lambda: live.state()["health"] == "warning")
        self.assertIn("the range is too small", live.state()["verdict"])

    def test_the_cloud_has_the_scenes_depths_and_a_missing_ground_is_no_fault(self):
        live = Live(self)
        header, _, points = eventually(lambda: live.ask("/cloud").body).partition(b"\n")
        scene = json.loads(header)
        places = [point[:3] for point in struct.iter_unpack("<3h4B", points)]
        for side, metres in [(-1, 2), (1, 1)]:
            depths = sorted(z * scene["unit_m"] for _, y, z in places if y * side > 0)
            self.assertGreater(len(depths), 7000)
            self.assertAlmostEqual(depths[len(depths) // 2], metres, delta=0.05)
        live.put("roi", "[0, 0, 160, 48]")  # Only the far wall.
        eventually(lambda: live.state("view=scan")["ground"] == "no ground in view")
        self.assertNotIn("ground", live.state("view=scan")["verdict"])
        eventually(lambda: not any(json.loads(live.ask("/scan").body)["scan"]["clear_m"]))

    def test_a_drones_scan_is_level_by_its_settings(self):
        live = Live(self, "--ground", "none", "--camera-tilt", "30")
        scene = json.loads(eventually(lambda: live.ask("/scan").body))
        self.assertEqual([round(value, 3) for value in scene["up"]], [0, -0.866, -0.5])
        self.assertIsNone(scene["height_m"])
        self.assertTrue(scene["scan"]["ranges_m"])

    def test_without_a_calibration_the_cloud_is_refused_and_the_run_goes_on(self):
        live = Live(self, calibrated=False)
        live.goes_on()
        for path in ["/cloud", "/scan"]:
            self.assertIn(b"needs a calibration", live.ask(path).body)
        snapshot = zipfile.ZipFile(io.BytesIO(live.ask(f"/snapshot.zip?{live.hold()}").body))
        self.assertCountEqual(
            snapshot.namelist(), ["left.png", "right.png", "colour.png", "map.pfm", "settings.yaml"]
        )

    def test_a_paused_frame_stays_and_its_snapshot_can_be_matched_again(self):
        live = Live(self, "--preset", "fast")
        live.goes_on()
        held = live.hold()
        serial = live.state(held)["serial"]
        live.put("disparities", "24")
        eventually(lambda: live.state(held)["in_force"]["disparities"] == "24")
        self.assertEqual(live.state(held)["serial"], serial)
        zipfile.ZipFile(io.BytesIO(live.ask(f"/snapshot.zip?{held}").body)).extractall(live.folder)
        match = "match left.png right.png --config settings.yaml --calibration rig.yaml "
        match += "-o again-map.pfm --depth again-depth.png --cloud again-cloud.ply"
        subprocess.run([COMMAND, *match.split()], cwd=live.folder, check=True)
        for name in ["map.pfm", "depth.png", "cloud.ply"]:
            again = (live.folder / f"again-{name}").read_bytes()
            self.assertTrue(again == (live.folder / name).read_bytes(), name)
        live.ask(f"/held?{held}", "DELETE")
        self.assertIn(b"no longer kept", live.ask(f"/snapshot.zip?{held}").body)

    def test_a_silent_camera_has_no_distance(self):
        camera = "videotestsrc is-live=true pattern=snow ! video/x-raw,width=320,height=120"
        live = Live(self, source=camera + " ! identity sleep-time=2000000")
        self.assertEqual(live.put("temporal", "true").status, 400)
        live.goes_on()
        state = eventually(lambda: [s for s in [live.state()] if "no pair for" in s["fault"]])[0]
        self.assertEqual([state["distance"], state["statistics"]], ["", ""])
        self.assertEqual(state["health"], "fault")
        self.assertIn(b"no pair for", live.ask("/held", "PUT").body)

    def test_stuck_viewers_hold_up_neither_the_matching_nor_others_nor_the_end(self):
        live = Live(self)
        live.picture("pair")
        whole = b"GET /picture.jpg?view=pair HTTP/1.1\r\nHost: localhost\r\n\r\n"
        half_put = b"PUT /settings/p1 HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n1"
        # The first asks for more than the system's buffers hold, and reads nothing.
        for sent in [whole * 100, whole[:30], half_put, b""]:
            viewer = socket.socket()
            self.addCleanup(viewer.close)
            viewer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            viewer.connect(("127.0.0.1", live.port))
            viewer.sendall(sent)
        live.goes_on(20)
        self.assertTrue(live.picture("map"))
        self.assertEqual(live.interrupt(), 0, live.log())


class Settings(unittest.TestCase):
    def test_a_change_reaches_the_maps_and_the_download(self):
        live = Live(self)
        live.goes_on()
        self.assertEqual(live.put("max_depth_m", "1.5").body, b"1.5")
        eventually(lambda: live.state("y=0.25")["distance"] == "no depth")
        self.assertNotEqual(live.state("y=0.75")["distance"], "no depth")
        saved = live.folder / "saved.yaml"
        saved.write_bytes(live.ask("/settings.yaml").body)
        self.assertEqual(
            Live(self, "--config", str(saved)).state()["settings"]["max_depth_m"], "1.5"
        )

    def test_a_refused_change_says_why_and_changes_nothing(self):
        live = Live(self, "--maps", "maps", calibrated=False)
        live.goes_on()
        before = live.state()["settings"]
        for name, value, status, cause in [
            ("disparities", "many", 400, "many"),
            ("roi", "[100, 0, 100, 50]", 400, "160x120"),
            ("min_disparity", "-4", 400, ".pfm"),
            ("show_scan", "true", 400, "calibration"),
            ("disparitys", "8", 400, "is not a setting"),
            ("mask", "rig.yaml", 403, "only at the start"),
            ("backend", "cpu", 403, "only at the start"),
            ("p1", "1" * 5000, 413, "too long"),
        ]:
            response = live.put(name, value)
            self.assertEqual(response.status, status, name)
            self.assertIn(cause, response.body.decode())
        live.goes_on(3)
        self.assertEqual(live.state()["settings"], before)

    def test_no_value_of_any_control_ends_the_run(self):
        numbers = ["0", "1", "-1", "64", "0.01", "1000", "[150, 0, 99, 9]"]
        for calibrated in [True, False]:
            live = Live(self, *["--show-scan"] * calibrated, calibrated=calibrated)
            live.goes_on()
            before = live.state()["settings"]
            for row in json.loads(live.ask("/controls").body)["controls"]:
                name = row["name"]
                for value in ["true", "false"] if row["toggle"] else row["choices"] or numbers:
                    live.put(name, value)  # A pair is matched before the next change is taken.
                self.assertEqual(live.put(name, before[name]).status, 200, name)
            live.goes_on(2)
            self.assertEqual(live.interrupt(), 0, live.log())


class Access(unittest.TestCase):
    def test_without_an_address_it_is_for_this_machine_alone(self):
        live = Live(self)
        self.assertEqual(live.url, f"http://127.0.0.1:{live.port}/")
        self.assertIn(
            f" 0100007F:{live.port:04X} 00000000:0000 0A ", Path("/proc/net/tcp").read_text()
        )
        for host in ["localhost", "LOCALHOST:9000", "127.0.0.1:1", "[::1]:80"]:
            self.assertEqual(live.ask("/state", Host=host).status, 200, host)
        for host in ["other.test", "localhost.other.test:80", "127.0.0.1.other.test", ""]:
            self.assertEqual(live.ask("/state", Host=host).status, 403, host)

    def test_an_address_brings_a_token_that_every_request_needs(self):
        live = Live(self, web="127.0.0.1:0")
        self.assertRegex(live.token, r"^token=[0-9a-f]{32}$")
        self.assertNotEqual(live.token, Live(self, web="127.0.0.1:0").token)
        live.picture("overlay")
        for wrong in ["", "token=", live.token[:-1], live.token[:-1] + "x", live.token + "0"]:
            for path in PATHS:
                self.assertEqual(live.ask(f"{path}?{wrong}").status, 403, path)
            self.assertEqual(live.ask(f"/settings/p1?{wrong}", "PUT", "3").status, 403)
        self.assertEqual(live.state()["settings"]["p1"], "preset")
        self.assertEqual(live.put("p1", "3", Host="robot.test:8080").status, 200)

    def test_what_another_site_sends_is_refused(self):
        live = Live(self)
        live.goes_on()
        for headers in [
            {"Origin": "http://other.test"},
            {"Origin": "http://127.0.0.1:1"},
            {"Origin": "null"},
            {"Sec_Fetch_Site": "cross-site"},
            {"Sec_Fetch_Site": "same-site"},
        ]:
            for path in PATHS:
                self.assertEqual(live.ask(path, **headers).status, 403, (path, headers))
            self.assertEqual(live.put("p1", "3", **headers).status, 403)
        for method in ["GET", "POST", "OPTIONS"]:
            response = live.ask("/settings/p1", method, "3")
            self.assertEqual(response.status, 404)
            self.assertIsNone(response.getheader("Access-Control-Allow-Origin"))
        self.assertEqual(live.state()["settings"]["p1"], "preset")
        link = live.ask("/", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document")
        self.assertEqual(link.status, 200)
        self.assertIn("frame-ancestors 'none'", link.getheader("Content-Security-Policy"))

    def test_a_place_where_it_cannot_listen_is_named(self):
        taken = str(Live(self).port)
        for where, status, cause in [
            (taken, 1, f"cannot listen on 127.0.0.1:{taken}: Address already in use"),
            ("65536", 2, "must be PORT or ADDRESS:PORT"),
            (":0", 2, "must be PORT or ADDRESS:PORT"),
            ("", 2, "--web needs a value"),
        ]:
            words = [COMMAND, "live", "--source", "videotestsrc", "--frames", "1", "--web", where]
            done = subprocess.run(words, stderr=subprocess.PIPE, timeout=60)
            self.assertEqual(done.returncode, status, where)
            self.assertIn(cause, done.stderr.decode())


if __name__ == "__main__":
    unittest.main()
