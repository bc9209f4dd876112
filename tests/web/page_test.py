"""The pages of `cstereo live --web` and `calibrate --web`, in headless Chromium."""

import http.server
import socketserver
import sys
import threading
import unittest
import zipfile

from chromium import PROGRAM, Chromium
from live import Live, calibrating, eventually, yard

# The colour of the picture at shares of its width and height.
PIXEL = """{{ const canvas = document.querySelector("canvas");
  const pixel = new OffscreenCanvas(1, 1).getContext("2d");
  pixel.drawImage(canvas, -canvas.width * {}, -canvas.height * {});
  [...pixel.getImageData(0, 0, 1, 1).data] }}"""

# How many of a scene's pixels are red and green, and a sum that changes with any of them. A WebGL
# canvas can be read only just after it is drawn.
COLOURS = """{{ const view = {}View, pen = new OffscreenCanvas(200, 120).getContext("2d");
  view.draw();
  pen.drawImage(view.canvas, 0, 0, 200, 120);
  const bytes = pen.getImageData(0, 0, 200, 120).data, found = {{red: 0, green: 0, sum: 0}};
  for (let i = 0; i < bytes.length; i += 4) {{
    found.red += bytes[i] > bytes[i + 1] + 80;
    found.green += bytes[i + 1] > bytes[i] + 30 && bytes[i + 1] > bytes[i + 2] + 20;
    found.sum += bytes[i] * i;
  }}
  found }}"""


class OtherSite(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<body>Another site")

    def log_message(self, *_):
        pass


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.tab = Chromium()

    @classmethod
    def tearDownClass(cls):
        cls.tab.close()

    def open(self, live, *size):
        self.tab.open(live.url, *size)
        eventually(lambda: " fps" in self.tab.text("#figures"))
        self.tab.wait_for("stage.style.getPropertyValue('--aspect') != ''")  # The first picture.

    def expect_distance(self, y, metres):
        self.tab.click("canvas", 0.5, y)
        self.tab.wait_for(f"Math.abs(parseFloat(distance.textContent) - {metres}) < 0.1")

    def expect_nothing_amiss(self, live):
        tab = self.tab
        self.assertEqual(tab.params_of("Runtime.exceptionThrown"), [])
        self.assertEqual(tab.params_of("Log.entryAdded"), [])
        for sent in tab.params_of("Network.requestWillBeSent"):
            self.assertRegex(
                sent["request"]["url"], f"^(data:|(blob:)?http://127.0.0.1:{live.port}/)"
            )

    def test_it_shows_measures_tunes_and_downloads_with_a_token(self):
        tab, live = self.tab, Live(self, web="127.0.0.1:0")
        self.open(live)
        eventually(lambda: "health: good" in tab.text("#figures"))
        self.assertIn("latency", tab.text("#figures"))
        self.expect_distance(0.25, 2)
        self.expect_distance(0.75, 1)

        def redness(y):
            red, _, blue, _ = tab.run(PIXEL.format(0.5, y))
            return red - blue

        eventually(lambda: redness(0.7) > redness(0.25) + 40)
        tab.click("button[data-view=confidence]")
        eventually(lambda: redness(0.7) == redness(0.25) == 0)

        names = tab.run("[...document.querySelectorAll('aside [name]')].map((e) => e.name)")
        self.assertCountEqual(names, live.state()["settings"])
        self.assertEqual(tab.run("document.querySelector('[name=self_calibrate]').value"), "auto")
        tab.click("[name=fill_holes]")
        tab.enter("[name=disparities]", "24")
        eventually(lambda: live.state()["settings"]["disparities"] == "24")
        self.assertEqual(live.state()["settings"]["fill_holes"], "true")
        tab.enter("[name=disparities]", "auto")
        tab.enter("[name=min_depth_m]", "0.25")  # That is 40 px, which rounds up to 48.
        eventually(lambda: tab.text("label:has([name=disparities]) output") == "48")
        self.assertEqual(tab.run("document.querySelector('[name=disparities]').value"), "auto")
        live.put("preset", "fast")  # Another viewer's change.
        tab.wait_for("document.querySelector('[name=preset]').value == 'fast'")

        tab.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(live.folder))
        tab.click("#download")
        saved = live.folder / "cstereo-settings.yaml"
        eventually(lambda: saved.exists() and "min_depth_m: 0.25" in saved.read_text())
        self.expect_nothing_amiss(live)

    def test_a_paused_scene_can_be_turned_scanned_and_downloaded(self):
        tab, live = self.tab, yard(self)
        self.open(live, 900, 500)
        tab.click("#pause")
        eventually(lambda: "camera 1.0" in tab.text("#figures"))
        for view in ["scan", "cloud"]:
            tab.click(f"button[data-view={view}]")
            eventually(lambda view=view: tab.run(COLOURS.format(view))["green"] > 500)
            self.assertGreater(tab.run(COLOURS.format(view))["red"], 0, view)
        before = tab.run(COLOURS.format("cloud"))
        live.goes_on(3)
        self.assertEqual(tab.run(COLOURS.format("cloud")), before)

        def turns():  # On a busy machine, a drag can come before the browser shows the canvas.
            tab.drag((300, 250), (400, 250))
            return tab.run(COLOURS.format("cloud")) != before

        eventually(turns)

        tab.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(live.folder))
        tab.click("#snapshot")
        (saved,) = eventually(lambda: list(live.folder.glob("cstereo-*.zip")))
        self.assertIn("cloud.ply", zipfile.ZipFile(saved).namelist())
        self.expect_nothing_amiss(live)

    def test_it_fits_a_phone_keeps_text_as_text_and_tells_of_the_end(self):
        tab, live = self.tab, Live(self)
        self.open(live, 360, 740)
        self.assertEqual(tab.run("document.documentElement.scrollWidth"), 360)
        self.expect_distance(0.75, 1)
        shown = """[...document.querySelectorAll("aside [name]")]
          .filter((control) => control.checkVisibility()).map((control) => control.name)"""
        self.assertEqual(tab.run(shown)[:3], ["preset", "min_depth_m", "max_depth_m"])
        self.assertNotIn("p1", tab.run(shown))
        tab.click("#matcher summary")
        tab.enter("[name=p1]", "<b>9</b>")
        top, bottom = tab.run("['top', 'bottom'].map((y) => picture.getBoundingClientRect()[y])")
        self.assertTrue(0 < top < bottom - 200 < 740 / 2, (top, bottom))
        eventually(lambda: "<b>9</b>" in tab.text("[name=p1] ~ .refusal"))
        tab.wait_for("document.querySelector('[name=p1]').value == 'preset'")
        self.assertRegex(tab.text("label:has([name=p1]) output"), r"^\d+$")  # The preset's.
        live.interrupt()
        eventually(lambda: tab.text("#fault") == "cstereo does not answer")
        self.assertFalse(tab.run("distance.offsetParent !== null"))

    def test_a_rig_is_calibrated_from_a_phone(self):
        turns = [
            (0.5, 0, -0.03, 0),
            (-0.5, 0, 0.09, 0),
            (0, 0.5, 0.03, -0.06),
            (0, -0.5, 0.03, 0.06),
        ]
        tab, command = self.tab, calibrating(self, [(*turn, 0.55) for turn in turns])
        self.assertEqual(command.ask("/solve", "PUT").status, 403)
        tab.open(command.url, 360, 740)
        eventually(lambda: "4 of 25 views" in tab.text("#figures"))
        self.assertRegex(tab.text("#figures"), r"left [2-6]\d %, right [2-6]\d %")
        self.assertEqual(tab.run("document.documentElement.scrollWidth"), 360)

        def greenness(y):
            red, green, _, _ = tab.run(PIXEL.format(0.5, y))
            return green - red

        # The left image is above the right one, and the board has been only in their middles.
        eventually(lambda: min(greenness(0.25), greenness(0.75)) > 40 > 4 * abs(greenness(0.51)))
        tab.click("#solve")
        self.assertEqual(command.process.wait(60), 0, command.log())
        eventually(lambda: tab.text("#advice") == "Calibrated")
        self.assertRegex(tab.text("#result"), r"(?s)wrote rig.yaml.*4 of 4.*baseline 0.0(59|60)")
        self.assertEqual(tab.text("#fault"), "")
        self.assertIn("cstereo_rig", (command.folder / "rig.yaml").read_text())

    def test_a_calibration_that_fails_says_why(self):
        tab, command = self.tab, calibrating(self, [(0.5, 0, 0, 0, 0.55)])
        tab.open(command.url)
        eventually(lambda: "1 of 25 views" in tab.text("#figures"))
        self.assertTrue(tab.run("solve.disabled"))
        self.assertIn(b"needs 3 views", command.ask(f"/solve?{command.token}", "PUT").body)
        self.assertEqual(command.interrupt(), 1)
        eventually(lambda: tab.text("#advice") == "Not calibrated")
        self.assertIn(f"{tab.text('#result li')}\n", command.log())

    def test_another_site_can_neither_read_it_nor_change_it(self):
        tab, live = self.tab, Live(self)
        live.picture("overlay")
        site = socketserver.ThreadingTCPServer(("127.0.0.1", 0), OtherSite)
        site.daemon_threads, site.block_on_close = True, False
        threading.Thread(target=site.serve_forever).start()
        self.addCleanup(site.server_close)
        self.addCleanup(site.shutdown)
        tries = f"""Promise.allSettled([
          fetch("{live.url}state"),
          fetch("{live.url}settings/p1", {{method: "PUT", body: "3"}}),
          Object.assign(new Image(), {{src: "{live.url}picture.jpg"}}).decode(),
        ]).then((all) => all.map((one) => one.status == "fulfilled" && one.value?.ok !== false))"""
        for host in ["other.test", "127.0.0.1"]:
            tab.open(f"http://{host}:{site.server_address[1]}/")
            self.assertEqual(tab.text("body"), "Another site")
            self.assertEqual(tab.run(tries), [False] * 3, host)
        tab.open(f"http://rebound.test:{live.port}/")  # Its name now leads to loopback.
        self.assertIn("only to localhost", tab.text("body"))
        self.assertEqual(live.state()["settings"]["p1"], "preset")
        self.open(live)  # The same requests work from our own page, which shows no <img>.
        self.assertEqual(tab.run(tries)[:2], [True] * 2)


if __name__ == "__main__":
    if not PROGRAM:
        print("Skipped: chromium is not installed.")
        sys.exit(77)
    unittest.main()
