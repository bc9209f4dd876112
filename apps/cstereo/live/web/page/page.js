"use strict";
// The page asks for the next state only once it has drawn the last, so a slow link gets fewer
// pictures, and never old ones.

const PERIOD_MS = 70, RETRY_MS = 1000, TIMEOUT_MS = 8000;
const HINTS = {
  overlay: "Red is near and blue is far. Grey pixels have no depth. Point or tap to measure.",
  map: "Red is near and blue is far. Black pixels have no depth. Point or tap to measure.",
  confidence: "White is sure, and black is a guess or has no depth.",
  pair: "In a well rectified pair, each line crosses the same points in both images.",
};

const byId = (id) => document.getElementById(id);
const stage = byId("stage"), canvas = byId("picture");
const token = new URLSearchParams(location.search).get("token");
const inputs = new Map();
let pointer = {x: 0.5, y: 0.5};
let drawn = {key: "", times: 0};

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function addressOf(path, query = {}) {
  return path + "?" + new URLSearchParams(token ? {...query, token} : query);
}

async function ask(path, query, options = {}) {
  const abort = new AbortController();
  setTimeout(() => abort.abort(), TIMEOUT_MS);
  let response;
  try {
    response = await fetch(addressOf(path, query), {...options, signal: abort.signal});
  } catch (error) {
    throw new Error("cstereo does not answer");
  }
  if (!response.ok) throw new Error(await response.text());
  return response;
}

function makeInput(row) {
  if (row.toggle) return make("input", {type: "checkbox"});
  if (row.choices.length) return make("select", {}, ...row.choices.map((choice) => new Option(choice)));
  return make("input", {type: "text", autocapitalize: "off", autocomplete: "off", spellcheck: false});
}

function addControl(row) {
  const input = Object.assign(makeInput(row), {name: row.name});
  const refusal = make("small", {className: "refusal", role: "alert"});
  const help = input.type === "text" ? `${row.help} (${row.range})` : row.help;
  input.oninput = () => { input.dataset.editing = "yes"; };
  input.onblur = () => { if (!input.dataset.sending) delete input.dataset.editing; };
  input.onchange = async () => {
    input.dataset.editing = input.dataset.sending = "yes";
    try {
      const body = row.toggle ? String(input.checked) : input.value;
      await ask("settings/" + row.name, {}, {method: "PUT", body});
      refusal.textContent = "";
    } catch (error) {
      refusal.textContent = error.message;
    }
    input.dataset.changed = performance.now();
    delete input.dataset.editing;
    delete input.dataset.sending;
  };
  inputs.set(row.name, input);
  const label = make("label", {}, row.name, input, make("small", {}, help), refusal);
  byId(row.of_matcher ? "matcher" : "pipeline").append(label);
}

// Another viewer may change a setting too. A state that was asked for before our own change is old.
function showSettings(settings, askedAt) {
  for (const [name, input] of inputs) {
    if (input.dataset.editing || Number(input.dataset.changed) > askedAt) continue;
    if (input.type === "checkbox") input.checked = settings[name] === "true";
    else if (input.value !== settings[name]) input.value = settings[name];
  }
}

function showFault(text) {
  byId("fault").textContent = text;
  stage.classList.toggle("stale", Boolean(text));
}

function showState(state) {
  const item = (text, className = "") => make("li", {className}, text);
  const figures = [...state.statistics.split(", "), state.ground, state.correction].filter(Boolean);
  const summary = state.health === "unchecked" ? state.verdict : state.health;
  const warns = state.health === "warning" && !state.fault;
  const health = item("health: " + summary, state.health);
  byId("figures").replaceChildren(health, ...figures.map((text) => item(text)));
  byId("warnings").replaceChildren(...(warns ? [item(state.verdict)] : []));
  byId("distance").textContent = state.distance;
  showFault(state.fault);
}

// The server may still hand out the picture before, so the last frame of a pause is fetched twice.
async function drawPicture(view, serial) {
  const key = `${view} ${serial}`;
  if (key === drawn.key && drawn.times > 1) return;
  const response = await ask("picture.jpg", {view});
  if (response.status === 204) return;
  const bitmap = await createImageBitmap(await response.blob());
  Object.assign(canvas, {width: bitmap.width, height: bitmap.height});
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  stage.style.setProperty("--aspect", bitmap.width / bitmap.height);
  bitmap.close();
  drawn = {key, times: key === drawn.key ? drawn.times + 1 : 1};
}

async function refresh() {
  const askedAt = performance.now();
  let pause = PERIOD_MS;
  try {
    if (!inputs.size) (await (await ask("controls")).json()).controls.forEach(addControl);
    if (!document.hidden) {
      const view = stage.dataset.view;
      const state = await (await ask("state", {view, ...pointer})).json();
      showSettings(state.settings, askedAt);
      await drawPicture(view, state.serial);
      showState(state);
    }
  } catch (error) {
    showFault(error.message);
    byId("figures").replaceChildren();
    byId("warnings").replaceChildren();
    pause = RETRY_MS;
  }
  setTimeout(refresh, askedAt + pause - performance.now());
}

function showView(view) {
  stage.dataset.view = view;
  byId("hint").textContent = HINTS[view];
  for (const button of byId("views").children) {
    button.setAttribute("aria-pressed", button.dataset.view === view);
  }
}

stage.onpointermove = stage.onpointerdown = (event) => {
  const box = canvas.getBoundingClientRect();
  pointer = {x: (event.clientX - box.left) / box.width, y: (event.clientY - box.top) / box.height};
  const mark = byId("pointer");
  Object.assign(mark.style, {left: 100 * pointer.x + "%", top: 100 * pointer.y + "%"});
  mark.classList.toggle("right", pointer.x > 0.7);
  mark.classList.toggle("top", pointer.y < 0.25);
};
for (const button of byId("views").children) button.onclick = () => showView(button.dataset.view);
byId("download").href = addressOf("settings.yaml");
showView("overlay");
refresh();
