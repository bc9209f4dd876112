// The scan's shapes, and its own view from above. A place on the ground is [right, ahead] in metres.

const UNKNOWN = [52, 60, 72], CLEAR = [50, 160, 90], OBSTACLE = [255, 80, 70];

const onGround = (angle, range) => [-range * Math.sin(angle), range * Math.cos(angle)];

// 1, 2 or 5 times a power of ten, of which the length holds at most `count`.
function roundStep(length, count) {
  const power = 10 ** Math.floor(Math.log10(length / count));
  return [1, 2, 5, 10].map((digit) => digit * power).find((step) => step * count >= length);
}

function beamsOf(scan) {
  return scan.ranges_m.map((range, i) => ({
    angle: scan.angle_min_rad + i * scan.angle_step_rad,
    range: Math.max(Number(range), 0),  // An obstacle that is too near to measure is at the camera.
    clear: Number(scan.clear_m[i]),
  }));
}

// Each kind of shape, as its colour and the four corners of each beam's part in it.
function scanShapes(scan) {
  const beams = beamsOf(scan), half = scan.angle_step_rad / 2, thickness = scan.range_max_m / 60;
  const wedge = ({angle}, from, to) => [
    onGround(angle - half, from), onGround(angle - half, to), onGround(angle + half, to), onGround(angle + half, from),
  ];
  const shape = (colour, has, span) => ({colour, wedges: beams.filter(has).map((beam) => wedge(beam, ...span(beam)))});
  return {
    unknown: shape(UNKNOWN, () => true, ({range}) => [0, isFinite(range) ? range : scan.range_max_m]),
    clear: shape(CLEAR, ({clear}) => clear > scan.blind_range_m, ({clear}) => [scan.blind_range_m, clear]),
    obstacles: shape(OBSTACLE, ({range}) => isFinite(range), ({range}) => [Math.max(range - thickness, 0), range + thickness]),
  };
}

const scanView = {
  canvas: byId("scan"),
  scan: null,
  far: 0,

  async show(response) {
    this.scan = (await response.json()).scan;
    if (this.scan) {
      // The scale follows slowly, so that it does not jump with each far obstacle.
      const far = Math.max(this.scan.range_max_m, ...beamsOf(this.scan).map(({range}) => range).filter(isFinite));
      this.far += (far - this.far) * (this.far ? 0.05 : 1);
    }
    this.draw();
  },

  draw() {
    const {canvas, scan, far} = this, scale = fitToScreen(canvas), pen = canvas.getContext("2d");
    const width = canvas.clientWidth, height = canvas.clientHeight;
    pen.setTransform(scale, 0, 0, scale, 0, 0);
    pen.clearRect(0, 0, width, height);
    pen.font = "14px system-ui, sans-serif";
    pen.fillStyle = "#e8ebf0";
    if (!scan) return pen.fillText("A camera is at fault, so there is no scan.", 12, height / 2);

    const edge = scan.angle_step_rad / 2 - scan.angle_min_rad;
    const pxPerM = Math.max(Math.min(height - 40, (width / 2 - 44) / Math.sin(edge)), 1) / far;
    const origin = [width / 2, (height + far * pxPerM) / 2];
    const at = ([right, ahead]) => [origin[0] + right * pxPerM, origin[1] - ahead * pxPerM];
    for (const {colour, wedges} of Object.values(scanShapes(scan))) {
      pen.beginPath();  // One path leaves no seams between the beams.
      for (const corners of wedges) corners.forEach((corner, i) => pen[i ? "lineTo" : "moveTo"](...at(corner)));
      pen.fillStyle = `rgb(${colour})`;
      pen.fill();
    }

    pen.fillStyle = "#e8ebf0";
    pen.strokeStyle = "#ffffff50";
    const step = roundStep(far, 6);
    for (let ring = 1; ring * step <= far; ++ring) {
      pen.beginPath();
      pen.arc(...origin, ring * step * pxPerM, -Math.PI / 2 - edge, -Math.PI / 2 + edge);
      pen.stroke();
      const [x, y] = at(onGround(-edge, ring * step));
      pen.fillText(Number((ring * step).toPrecision(3)) + " m", x + 6, y + 14);
    }
    const nearest = Math.min(...beamsOf(scan).map(({range}) => range).filter(isFinite));
    if (isFinite(nearest)) pen.fillText("nearest: " + (nearest ? nearest.toFixed(2) + " m" : "too near to measure"), 12, height - 12);
  },
};
new ResizeObserver(() => scanView.draw()).observe(scanView.canvas);
