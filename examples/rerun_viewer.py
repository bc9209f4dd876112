"""Shows a camera's image, depth and scan in Rerun, which makes a cloud of the depth by itself."""

import argparse

import numpy as np
import rerun as rr

import cstereo


def log_camera(frame: cstereo.Frame) -> None:
    g = frame.geometry
    pinhole = rr.Pinhole(
        resolution=(g.width, g.height),
        focal_length=(g.focal_px, g.focal_y_px),
        principal_point=(g.left_cx_px, g.cy_px),
    )
    rr.log("rig/left", pinhole)
    rr.log("rig/left/image", rr.Image(frame.colour, "BGR"))
    rr.log("rig/left/depth", rr.DepthImage(frame.depth_mm, meter=1000))


def log_scan(frame: cstereo.Frame) -> None:
    """The scan lies on the ground, which the camera's optical frame sees at a tilt."""
    if not (frame.scan and frame.ground and frame.ground.known):
        rr.log("rig/scan", rr.Clear(recursive=False))
        return
    up = np.array(frame.ground.up)
    left = np.cross(up, (0, 0, 1)) / np.hypot(up[0], up[1])
    ahead = np.cross(left, up)
    hit = np.isfinite(frame.scan.ranges_m)
    angles, ranges = frame.scan.angles_rad[hit, None], frame.scan.ranges_m[hit, None]
    places = ranges * (np.cos(angles) * ahead + np.sin(angles) * left) - frame.ground.height_m * up
    rr.log("rig/scan", rr.Points3D(places, colors=(255, 80, 70), radii=0.03))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("source", help="a camera, a stream or a video")
parser.add_argument("calibration")
rr.script_add_args(parser)  # Such as --save FILE.rrd and --connect.
arguments = parser.parse_args()
rr.script_setup(arguments, "cstereo")
rr.log("rig", rr.ViewCoordinates.RDF, static=True)

pipeline = cstereo.Pipeline(rig=cstereo.read_rig(arguments.calibration), live=True)
for frame in cstereo.Camera(pipeline, arguments.source, outputs=["colour", "depth_mm", "scan"]):
    rr.set_time("camera", duration=frame.time_ns / 1e9)
    log_camera(frame)
    log_scan(frame)
rr.script_teardown(arguments)
