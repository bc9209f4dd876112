// The eye of the 3D view, which circles a target, and the gestures that move it.
// The world's axes are right, up and ahead, and its origin is the left camera.

const EYE_FOCAL = 2.4;  // In half heights of the canvas.

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const plus = (a, b, times) => a.map((value, i) => value + times * b[i]);

class Orbit {
  constructor(element, onMove) {
    this.element = element;
    const touches = new Map();
    element.oncontextmenu = (event) => event.preventDefault();
    element.onpointerdown = (event) => {
      element.setPointerCapture(event.pointerId);
      touches.set(event.pointerId, event);
    };
    element.onlostpointercapture = (event) => touches.delete(event.pointerId);
    element.onpointermove = (event) => {
      const last = touches.get(event.pointerId);
      if (!last || !this.target) return;
      touches.set(event.pointerId, event);
      this.drag(last, event, [...touches.values()].find((touch) => touch !== event));
      onMove();
    };
    element.onwheel = (event) => {
      event.preventDefault();
      this.distance *= Math.exp(event.deltaY * (event.deltaMode ? 0.05 : 0.0015));
      onMove();
    };
  }

  // From behind, above and to one side, since depth does not show from the camera's own place.
  lookAt(target) {
    Object.assign(this, {target, distance: 1.55 * Math.hypot(...target), yaw: -0.4, pitch: 0.42});
  }

  // The eye's own right, up and ahead.
  axes() {
    const {sin, cos} = Math, {yaw, pitch} = this;
    const right = [cos(yaw), 0, -sin(yaw)], ahead = [sin(yaw) * cos(pitch), -sin(pitch), cos(yaw) * cos(pitch)];
    return [right, cross(ahead, right), ahead];
  }

  // `other` is a second finger, if one is down.
  drag(from, to, other) {
    const height = this.element.clientHeight;
    const x = (to.clientX - from.clientX) / height, y = (to.clientY - from.clientY) / height;
    if (!other && to.buttons === 1 && !to.shiftKey) {
      this.yaw += 2.5 * x;
      this.pitch = Math.min(Math.max(this.pitch + 2.5 * y, -Math.PI / 2), Math.PI / 2);
      return;
    }
    const [right, up] = this.axes(), reach = (other ? 1 : 2) * this.distance / EYE_FOCAL;
    this.target = plus(plus(this.target, right, -x * reach), up, y * reach);
    const gap = (touch) => Math.hypot(touch.clientX - other.clientX, touch.clientY - other.clientY) + 1;
    if (other) this.distance *= gap(from) / gap(to);
  }
}
