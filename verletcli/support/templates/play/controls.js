// A control for each of the board's parameters and colours.

// The request that each control last sent. Until that is answered, frames tell of its old value.
const awaited = new WeakMap();
const onUse = (control, event, then) =>
  control.addEventListener(event, () => {
    then(control);
    awaited.set(control, lastRequest);
  });

// The box with typing in it that has not been entered yet. Escape gives that up.
let beingTyped = null;
addEventListener("input", ({ target }) => (beingTyped = /text|number/.test(target.type) ? target : null));
const endTyping = ({ target }) => {
  if (target !== beingTyped) return;
  beingTyped = null;
  showReadouts();
};
addEventListener("change", endTyping);
addEventListener("focusout", endTyping);
addEventListener("keydown", (event) => /^(Enter|Escape)$/.test(event.key) && !event.isComposing && setTimeout(endTyping, 0, { target: event.target }));

const syncControl = (control, value, property = "value") => {
  if (control === beingTyped || awaited.get(control) > latest.answered) return;
  if (`${control[property]}` !== `${value}`) control[property] = value;
};

// A box has one line, so this stands for a line break.
const LINE_BREAK = "↵";

// A wide range is bent so that its default lies near the middle.
const scaleOf = ({ kind, range: [low, high], default: usual }) => {
  const span = high - low || 1;
  if (kind === "integer" && span <= 60) return { notches: span, valueAt: (notch) => low + notch, notchOf: (value) => value - low };
  const share = (usual - low) / span;
  const bend = share > 0 && share < 1 ? Math.min(Math.max(Math.log(share) / Math.log(0.5), 0.05), 7) : 1;
  const rounded = (value) => (kind === "integer" ? Math.round(value) : +value.toPrecision(bend < 0.3 ? 4 : 3));
  return {
    notches: 100,
    valueAt: (notch) => Math.min(Math.max(rounded(low + span * (notch / 100) ** bend), low), high),
    notchOf: (value) => Math.round(100 * ((value - low) / span) ** (1 / bend)),
  };
};

const choiceRow = ({ name, choices, meaning }) => {
  const menu = make("select", { id: `set-${name}` }, ...choices.map((value) => make("option", { value }, value)));
  onUse(menu, "change", () => send("set", { name, value: menu.value }));
  const row = make("div", { className: "parameter", title: meaning }, make("label", { htmlFor: menu.id }, name), menu);
  return [row, (value) => syncControl(menu, value)];
};

const parameterRow = (parameter) => {
  if (parameter.choices) return choiceRow(parameter);
  const { name, kind, range, meaning } = parameter;
  const set = (value) => send("set", { name, value: `${value}` });
  const box = make("input", { id: `set-${name}`, type: range ? "number" : "text", spellcheck: false });
  const row = make("div", { className: "parameter", title: meaning }, make("label", { htmlFor: box.id }, name));
  onUse(box, "change", () => set(box.value.replaceAll(LINE_BREAK, "\n")));
  if (!range) {
    box.placeholder = kind === "file" ? "a file in this folder" : "";
    row.append(box);
    return [row, (value) => syncControl(box, `${value ?? ""}`.replaceAll("\n", LINE_BREAK))];
  }
  Object.assign(box, { min: range[0], max: range[1], step: kind === "integer" ? 1 : "any" });
  const { notches, valueAt, notchOf } = scaleOf(parameter);
  const slider = make("input", { type: "range", max: notches, ariaLabel: `${name} slider` });
  const fill = () => slider.style.setProperty("--filled", `${(100 * slider.value) / notches}%`);
  onUse(slider, "input", () => (fill(), set(valueAt(+slider.value))));
  row.append(slider, box);
  const show = (given) => {
    // While the board has an error, values come as they were typed.
    const value = typeof given === "string" && given.trim() && Number.isFinite(+given) ? +given : given;
    // A board can set its own parameter to something that is no number, such as "nan".
    const isNumber = typeof value === "number";
    box.placeholder = isNumber ? "" : value;
    syncControl(box, isNumber ? value : "");
    if (!isNumber) return;
    // Several notches may share a value, and the arrow keys must be able to pass them.
    if (slider !== document.activeElement || valueAt(+slider.value) !== value) syncControl(slider, notchOf(value));
    slider.ariaValueText = value;
    fill();
  };
  return [row, show];
};

const colourRow = ([name, meaning]) => {
  const well = make("input", { type: "color" });
  onUse(well, "input", () => send("colour", { name, value: well.value }));
  return [make("label", { title: meaning }, well, name), (hex) => hex && syncControl(well, hex.slice(0, 7))];
};

let built = { from: "", parameters: [], colours: [] };
const showControls = ({ controls, settings, colours }) => {
  const from = JSON.stringify(controls);
  if (from !== built.from) {
    built = { from, parameters: controls.parameters.map(parameterRow), colours: Object.entries(controls.colours).map(colourRow) };
    for (const part of ["parameters", "colours"]) byId(part).replaceChildren(...built[part].map(([row]) => row));
  }
  built.parameters.forEach(([, show], index) => show(settings[controls.parameters[index].name]));
  built.colours.forEach(([, show], index) => show(colours[Object.keys(controls.colours)[index]]));
};
