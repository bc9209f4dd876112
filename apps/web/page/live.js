// The live page: its views, its figures, the pause and the snapshot.

const MEASURE = "Point or tap to measure.";
const HINTS = {
  overlay: "Red is near and blue is far. Uncoloured pixels have no depth. " + MEASURE,
  map: "Red is near and blue is far. Black pixels have no depth. " + MEASURE,
  cloud: "Drag to turn, scroll or pinch to zoom, drag with Shift or two fingers to move. A double click resets.",
  scan: "From above: green was seen to be clear, red is an obstacle, and grey was not seen.",
  confidence: "White is sure, and black is a guess or has no depth.",
  pair: "In a well rectified pair, each line crosses the same points in both images.",
};
const SCENES = {cloud: cloudView, scan: scanView};
const MESSAGE_MS = 4000;

let held = null;  // While paused, the query that names the frame which the server holds for us.
let drawn = {key: "", times: 0};
let message = {text: "", until: 0};

function showState(state) {
  const item = (text, className = "") => make("li", {className}, text);
  const hasGrid = stage.dataset.view === "cloud" && cloudView.scene?.height_m && cloudView.gridStep;
  const figures = [...state.statistics.split(", "), state.ground, hasGrid && `grid ${cloudView.gridStep} m`, state.correction];
  const health = item("health: " + (state.health === "unchecked" ? state.verdict : state.health), state.health);
  byId("figures").replaceChildren(health, ...figures.filter(Boolean).map((text) => item(text)));
  byId("warning").textContent = state.health === "warning" && !state.fault ? state.verdict : "";
  byId("distance").textContent = state.distance;
  byId("message").textContent = performance.now() < message.until ? message.text : held ? "Paused" : "";
  showFault(state.fault);
}

// The server may still hand out the picture before, so the last frame of a silence is fetched twice.
async function drawView(query, serial) {
  const key = JSON.stringify([query, serial]), scene = SCENES[query.view];
  if (key === drawn.key && drawn.times > 1) return;
  const response = await ask(scene ? query.view : "picture.jpg", query);
  if (response.status === 204) return;
  await (scene ? scene.show(response) : showPicture(response));
  drawn = {key, times: key === drawn.key ? drawn.times + 1 : 1};
}

async function refresh() {
  if (!controls.size) await loadControls();
  const askedAt = performance.now(), query = {view: stage.dataset.view, ...held};
  try {
    const state = await (await ask("state", {...query, ...pointer})).json();
    showSettings(state, askedAt);
    await drawView(query, state.serial);
    showState(state);
  } catch (error) {
    if (query.held === held?.held) throw error;  // Otherwise a pause has just ended.
  }
}

function showView(view) {
  stage.dataset.view = view;
  byId("hint").textContent = HINTS[view];
  for (const button of byId("views").children) {
    button.setAttribute("aria-pressed", button.dataset.view === view);
  }
}

// It takes a pair or two until a frame has the outputs for every view.
async function holdFrame() {
  for (;;) {
    const response = await ask("held", {}, {method: "PUT"});
    if (response.status === 200) return {held: await response.text()};
    await sleep(PERIOD_MS / 2);
  }
}

const release = (frame) => ask("held", frame, {method: "DELETE", keepalive: true});

async function togglePause() {
  const last = held;
  held = last ? null : await holdFrame();
  byId("pause").textContent = held ? "Resume" : "Pause";
  byId("pause").setAttribute("aria-pressed", Boolean(held));
  if (last) await release(last);
}

async function saveSnapshot() {
  const paused = held, frame = paused ?? await holdFrame();
  try {
    const zip = await (await ask("snapshot.zip", frame, {signal: null})).blob();  // However long it takes.
    const time = new Date().toLocaleString("sv").replace(/\D/g, "-");  // Sweden writes ISO dates.
    const link = make("a", {href: URL.createObjectURL(zip), download: `cstereo-${time}.zip`});
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), TIMEOUT_MS);
  } finally {
    if (!paused) await release(frame);
  }
}

function onPress(button, action) {
  button.onclick = async () => {
    button.disabled = true;
    await action().catch((error) => { message = {text: error.message, until: performance.now() + MESSAGE_MS}; });
    button.disabled = false;
  };
}

onPress(byId("pause"), togglePause);
onPress(byId("snapshot"), saveSnapshot);
for (const button of byId("views").children) button.onclick = () => showView(button.dataset.view);
addEventListener("pagehide", () => held && togglePause());
byId("download").href = addressOf("settings.yaml");
showView("overlay");
repeat(refresh, (error) => {
  showFault(error.message);
  for (const id of ["figures", "warning", "message"]) byId(id).replaceChildren();
});
