// The pointer, which measures on the picture. Its place is a share of the width and of the height.

let pointer = {x: 0.5, y: 0.5};

byId("frame").onpointermove = byId("frame").onpointerdown = (event) => {
  const box = byId("picture").getBoundingClientRect(), mark = byId("pointer");
  pointer = {x: (event.clientX - box.left) / box.width, y: (event.clientY - box.top) / box.height};
  Object.assign(mark.style, {left: 100 * pointer.x + "%", top: 100 * pointer.y + "%"});
  mark.classList.toggle("right", pointer.x > 0.7);
  mark.classList.toggle("top", pointer.y < 0.25);
};
