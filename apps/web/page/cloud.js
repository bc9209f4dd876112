// The cloud in WebGL, levelled by the ground, with a grid and the scan on that ground.
// Without a ground, the scan is at the camera's height.

const POINT_BYTES = 10;  // See scene.h.

// A point is as large as the patch that its pixel sees, so that surfaces look whole.
const VERTEX_SHADER = `
  attribute vec3 place;
  attribute vec4 colour;
  uniform mat3 toWorld, eyeAxes;
  uniform vec3 target;
  uniform vec2 focal;
  uniform float range, pointSize;
  varying lowp vec3 tint;
  void main() {
    vec3 seen = (place * toWorld - target) * eyeAxes + vec3(0, 0, range);
    gl_Position = vec4(seen.xy * focal, seen.z - range / 25.0, seen.z);
    gl_PointSize = clamp(pointSize * place.z / seen.z, 1.0, 32.0);
    tint = colour.rgb;
  }`;
const FRAGMENT_SHADER = `
  uniform lowp float opacity;
  varying lowp vec3 tint;
  void main() { gl_FragColor = vec4(tint, 1) * opacity; }`;

function startWebGl(canvas) {
  const gl = canvas.getContext("webgl");
  if (!gl) throw new Error("the 3D view needs WebGL, which this browser has turned off");
  const program = gl.createProgram();
  for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  ["place", "colour"].forEach((name, index) => gl.bindAttribLocation(program, index, name));
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.enableVertexAttribArray(0);
  gl.enable(gl.DEPTH_TEST);
  gl.enable(gl.BLEND);
  gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  const uniform = (name) => gl.getUniformLocation(program, name);
  return {gl, uniform, pointBuffer: gl.createBuffer(), shapeBuffer: gl.createBuffer()};
}

// The world's axes, in the camera's optical frame.
function levelAxes(up) {
  const ahead = plus([0, 0, 1], up, -up[2]), unit = ahead.map((value) => value / Math.hypot(...ahead));
  return [cross(unit, up), up, unit];
}

function medianDepth(points) {
  const depths = [];
  for (let i = 2; i < points.length; i += 37 * POINT_BYTES / 2) depths.push(points[i]);
  return depths.sort((a, b) => a - b)[depths.length >> 1];
}

// These give the ends of lines: on the ground, and in the camera's optical frame.
function gridLines(step) {
  const ends = [];
  for (let i = 0; i <= 10; ++i) ends.push([i - 5, 0], [i - 5, 10], [-5, i], [5, i]);
  return ends.map(([right, ahead]) => [right * step, ahead * step]);
}

function cameraLines({tan_half_width, tan_half_height}, size) {
  const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([x, y]) => [x * tan_half_width * size, y * tan_half_height * size, size]);
  return corners.flatMap((corner, i) => [[0, 0, 0], corner, corner, corners[(i + 1) % 4]]);
}

const cloudView = {
  canvas: byId("cloud"),
  depth: 0,  // Of the scene, when the view was last reset.

  async show(response) {
    const bytes = new Uint8Array(await response.arrayBuffer()), end = bytes.indexOf(10);
    this.webGl ??= startWebGl(this.canvas);
    this.scene = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
    this.points = new Int16Array(bytes.buffer.slice(end + 1));
    this.level = levelAxes(this.scene.up);
    if (!this.depth) this.reset();
    const {gl, pointBuffer} = this.webGl;
    gl.bindBuffer(gl.ARRAY_BUFFER, pointBuffer);
    gl.bufferData(gl.ARRAY_BUFFER, this.points, gl.STREAM_DRAW);
    this.drawSoon();
  },

  reset() {
    if (!this.points?.length) return;
    this.depth = medianDepth(this.points) * this.scene.unit_m;
    this.gridStep = roundStep(2 * this.depth, 10);
    orbit.lookAt(this.level.map((axis) => axis[2] * 0.85 * this.depth));
    this.drawSoon();
  },

  drawSoon() {
    cancelAnimationFrame(this.request);
    this.request = requestAnimationFrame(() => this.draw());
  },

  draw() {
    if (!this.webGl || !this.depth) return;
    const {canvas, scene, webGl: {gl, uniform, pointBuffer}} = this;
    fitToScreen(canvas);
    gl.viewport(0, 0, canvas.width, canvas.height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniformMatrix3fv(uniform("eyeAxes"), false, orbit.axes().flat());
    gl.uniform3fv(uniform("target"), orbit.target);
    gl.uniform1f(uniform("range"), orbit.distance);
    gl.uniform2f(uniform("focal"), EYE_FOCAL * canvas.height / canvas.width, EYE_FOCAL);

    gl.uniformMatrix3fv(uniform("toWorld"), false, this.level.flat().map((value) => value * scene.unit_m));
    gl.uniform1f(uniform("pointSize"), 1.5 * scene.point_spacing_rad * scene.unit_m * EYE_FOCAL * canvas.height / 2);
    gl.uniform1f(uniform("opacity"), 1);
    gl.bindBuffer(gl.ARRAY_BUFFER, pointBuffer);
    gl.vertexAttribPointer(0, 3, gl.SHORT, false, POINT_BYTES, 0);
    gl.vertexAttribPointer(1, 3, gl.UNSIGNED_BYTE, true, POINT_BYTES, 6);
    gl.enableVertexAttribArray(1);
    gl.drawArrays(gl.POINTS, 0, this.points.byteLength / POINT_BYTES);
    gl.disableVertexAttribArray(1);

    gl.uniformMatrix3fv(uniform("toWorld"), false, this.level.flat());
    this.drawShape(gl.LINES, cameraLines(scene, this.depth / 15), [124, 192, 255], 1);
    this.drawGround(scene);
  },

  // The shapes lie a little above the ground, or its own points would hide them.
  drawGround({height_m, scan}) {
    const {gl, uniform} = this.webGl, lift = this.depth / 100;
    const above = (height) => ([right, ahead]) => [right, height - (height_m ?? 0), ahead];
    const triangles = ({wedges}) => wedges.flatMap(([a, b, c, d]) => [a, b, c, a, c, d]);
    gl.uniformMatrix3fv(uniform("toWorld"), false, [1, 0, 0, 0, 1, 0, 0, 0, 1]);
    if (height_m) this.drawShape(gl.LINES, gridLines(this.gridStep).map(above(lift / 2)), [155, 166, 182], 0.45);
    if (!scan) return;
    const {clear, obstacles} = scanShapes(scan);
    this.drawShape(gl.TRIANGLES, triangles(clear).map(above(lift)), clear.colour, 0.5);
    this.drawShape(gl.TRIANGLES, triangles(obstacles).map(above(1.5 * lift)), obstacles.colour, 1);
  },

  drawShape(kind, places, colour, opacity) {
    const {gl, uniform, shapeBuffer} = this.webGl;
    gl.bindBuffer(gl.ARRAY_BUFFER, shapeBuffer);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(places.flat()), gl.STREAM_DRAW);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
    gl.vertexAttrib3fv(1, colour.map((value) => value / 255));
    gl.uniform1f(uniform("opacity"), opacity);
    gl.drawArrays(kind, 0, places.length);
  },
};

const orbit = new Orbit(cloudView.canvas, () => cloudView.drawSoon());
cloudView.canvas.ondblclick = () => cloudView.reset();
new ResizeObserver(() => cloudView.drawSoon()).observe(cloudView.canvas);

// A phone takes the context away from a tab in the background. This asks to have it back.
cloudView.canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
cloudView.canvas.addEventListener("webglcontextrestored", () => { cloudView.webGl = null; });
