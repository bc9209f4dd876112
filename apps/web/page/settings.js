// A control for each row of the option table. Those that people usually change are not folded away.

const USUAL = ["preset", "min_depth_m", "max_depth_m", "disparities", "min_confidence", "fill_holes", "temporal", "opacity"];
const SLIDER_STEPS = {min_confidence: 1, opacity: 0.01};
const controls = new Map();

function groupOf(row) {
  if (/^(camera_|ground|scan_|show_scan)/.test(row.name)) return "navigation";
  return row.of_matcher ? "matcher" : "pipeline";
}

function makeInput(row) {
  if (row.toggle) return make("input", {type: "checkbox"});
  if (row.choices.length) return make("select", {}, ...row.choices.map((choice) => new Option(choice)));
  if (row.name in SLIDER_STEPS) {
    const [min, max] = row.range.split(" to ");
    return make("input", {type: "range", min, max, step: SLIDER_STEPS[row.name]});
  }
  return make("input", {type: "text", placeholder: row.default, title: row.range,
                        autocapitalize: "off", autocomplete: "off", spellcheck: false});
}

function makeControl(row) {
  const input = Object.assign(makeInput(row), {name: row.name, id: "set-" + row.name});
  const inForce = make("output", {title: "The value in force"});
  const refusal = make("small", {className: "refusal", role: "alert"});
  const control = {input, inForce, editing: false, sending: false, changedAt: 0};
  input.oninput = () => {
    control.editing = true;
    if (input.type === "range") inForce.textContent = input.value;
  };
  input.onblur = () => { control.editing = false; };
  input.onchange = async () => {
    control.sending = true;
    try {
      const body = row.toggle ? String(input.checked) : input.value.trim() || row.default;
      await ask("settings/" + row.name, {}, {method: "PUT", body});
      refusal.textContent = "";
    } catch (error) {
      refusal.textContent = error.message;
    }
    Object.assign(control, {editing: false, sending: false, changedAt: performance.now()});
  };
  controls.set(row.name, control);
  const label = make("label", {htmlFor: input.id}, make("span", {}, row.name));
  label.append(inForce, input, make("small", {}, row.help), refusal);
  return label;
}

async function loadControls() {
  const rows = (await (await ask("controls")).json()).controls;
  for (const row of rows) {
    if (!USUAL.includes(row.name)) byId(groupOf(row)).append(makeControl(row));
  }
  byId("usual").append(...USUAL.map((name) => makeControl(rows.find((row) => row.name === name))));
}

// Another viewer may change a setting too. A state that was asked for before our own change is old.
function showSettings(state, askedAt) {
  for (const [name, {input, inForce, editing, sending, changedAt}] of controls) {
    if (editing || sending || changedAt > askedAt) continue;
    const given = state.settings[name], used = state.in_force[name];
    if (input.type === "checkbox") input.checked = given === "true";
    else if (input.value !== given) input.value = given;
    inForce.textContent = used !== given || input.type === "range" ? used : "";
  }
}
