// What both pages need: requests that carry the token, and the picture on the stage.

const PERIOD_MS = 70, RETRY_MS = 1000, TIMEOUT_MS = 8000;

const byId = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
const token = new URLSearchParams(location.search).get("token");
const stage = byId("stage");

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function addressOf(path, query = {}) {
  return path + "?" + new URLSearchParams(token ? {...query, token} : query);
}

async function ask(path, query, options = {}) {
  let response;
  try {
    response = await fetch(addressOf(path, query), {signal: AbortSignal.timeout(TIMEOUT_MS), ...options});
  } catch (error) {
    throw new Error("cstereo does not answer");
  }
  if (!response.ok) throw new Error(await response.text());
  return response;
}

// Each step starts only once the last has ended, so a slow link gets fewer pictures, not old ones.
// A tab that is hidden asks for nothing.
async function repeat(step, onError) {
  for (;;) {
    const period = sleep(PERIOD_MS);
    try {
      if (!document.hidden) await step();
    } catch (error) {
      onError(error);
      await sleep(RETRY_MS);
    }
    await period;
  }
}

function showFault(text) {
  byId("fault").textContent = text;
  stage.classList.toggle("stale", Boolean(text));
}

// With `mayStack`, the halves go one above the other if they are then larger.
async function showPicture(response, mayStack) {
  const canvas = byId("picture"), bitmap = await createImageBitmap(await response.blob());
  const {width, height} = bitmap, pen = canvas.getContext("2d");
  const rows = mayStack && stage.clientWidth / stage.clientHeight < width / height / 2 ? 2 : 1;
  Object.assign(canvas, {width: width / rows, height: height * rows});
  for (let row = 0; row < rows; ++row) pen.drawImage(bitmap, -row * canvas.width, row * height);
  stage.style.setProperty("--aspect", canvas.width / canvas.height);
  bitmap.close();
}

// Gives a canvas one pixel for each of the screen's, up to twice the page's.
function fitToScreen(canvas) {
  const scale = Math.min(devicePixelRatio, 2);
  const width = Math.round(canvas.clientWidth * scale), height = Math.round(canvas.clientHeight * scale);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, {width, height});
  return scale;
}
