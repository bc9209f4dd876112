// The page of `calibrate --web`. Its advice is large, to be read from where the board is held.

const HEADINGS = {solving: "Solving…", solved: "Calibrated", failed: "Not calibrated"};

let drawn = 0, ended = false;

function showProgress(state) {
  const item = (text) => make("li", {}, text), percent = (share) => Math.round(100 * share) + " %";
  const figures = [`${state.views} of ${state.wanted} views`,
                   `covered: left ${percent(state.left_coverage)}, right ${percent(state.right_coverage)}`];
  Object.assign(byId("advice"), {textContent: HEADINGS[state.phase] ?? state.advice, className: state.phase});
  byId("progress").value = state.views / (state.wanted || 1);
  byId("figures").replaceChildren(...(state.serial ? figures : []).map(item));
  byId("result").replaceChildren(...state.result.map(item));
  byId("solve").disabled = !state.can_solve;
  showFault(state.fault);
}

// The program ends once it has a result, which then stays on the page.
async function refresh() {
  if (ended) return;
  const state = await (await ask("state")).json();
  ended = byId("hint").hidden = state.result.length > 0;
  showProgress(state);
  if (state.serial === drawn) return;
  await showPicture(await ask("picture.jpg"), true);
  drawn = state.serial;
}

const showError = (error) => ended || showFault(error.message);

byId("solve").onclick = () => ask("solve", {}, {method: "PUT"}).catch(showError);
repeat(refresh, showError);
