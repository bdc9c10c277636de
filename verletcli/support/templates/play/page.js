// Shows each frame, and wires up the rest of the page.

// In milliseconds. Laying the page out for every frame would take time from the board.
const READOUT_PERIOD = 90;
const ICONS = { Pause: "M5 3v10M11 3v10", Play: "M4 3v10l9-5z" };

const context = picture.getContext("2d");
const overlaySwitches = () => [...byId("overlays").querySelectorAll("input")];
let latest = null;
let readoutDue = null;

const showMessage = (text, isBad = false) => {
  byId("said").textContent = text;
  byId("said").className = isBad ? "bad" : "";
};

const hintFor = ({ mode, live }) => {
  if (mode === "recording") return "Recording";
  if (mode === "replaying") return "Replaying the take";
  return live.hasTakenOver ? "" : `${live.followsHover ? "Move over" : "Press"} the board to take over`;
};

const showLive = (state) => {
  const { live } = state;
  picture.classList.toggle("held", live.hasTakenOver && live.isPressed);
  write(byId("time"), `step ${live.step} · ${live.time.toFixed(1)} s`);
  showStats(live.stats, live.step);
};

const showSettings = (state) => {
  pointer.field = state.controls.field;
  write(byId("summary"), state.controls.summary);
  document.documentElement.className = state.theme;
  byId("stage").style.setProperty("--backdrop", state.colours.background ?? "");
  picture.classList.toggle("chequered", state.transparent);
  for (const name of ["board", "speed", "stem", "ending", "length"]) syncControl(byId(name), state[name] ?? "");
  const switches = { theme: state.theme === "light", reduced: state.reducedMotion, guides: state.guides, sound: state.sound, transparent: state.transparent };
  for (const [id, isOn] of Object.entries(switches)) syncControl(byId(id), Boolean(isOn), "checked");
  byId("sound").parentElement.hidden = state.sound === null;
  byId("overlays").hidden = !state.live?.hasScene && !state.show.length;
  for (const box of overlaySwitches()) syncControl(box, state.show.includes(box.value), "checked");
  showControls(state);
};

// What the transport buttons have asked for, which counts as done until it is answered.
let assumed = { until: 0 };
const current = () => (assumed.until > latest.answered ? { ...latest, ...assumed } : latest);
const transport = (request, outcome, details) => {
  const { mode, isPaused } = current();
  send(request, details);
  assumed = { mode, isPaused, ...outcome, until: lastRequest };
  showReadouts();
};

const showNotes = ({ take, warnings }) => {
  write(byId("restored"), take?.restored ?? "");
  byId("restored").hidden = !take?.restored;
  const list = byId("warnings");
  if (list.textContent !== warnings.join("")) list.replaceChildren(...warnings.map((text) => make("li", {}, text)));
  list.hidden = !warnings.length;
};

const showReadouts = () => {
  if (!latest) return;
  const state = current();
  const isRecording = state.mode === "recording";
  if (!byId("board").length) byId("board").append(...state.boards.map((name) => new Option(name, name)));
  showSettings(state);
  document.title = `${state.board} · verletcli play`;
  if (state.live) showLive(state);
  showNotes(state);
  document.querySelector("main").ariaBusy = state.answered < lastRequest;
  write(byId("hint"), state.live ? hintFor(latest) : "");
  byId("recolouring").hidden = !state.live?.isRecolouring;
  byId("error").hidden = !state.error;
  write(byId("error").firstElementChild, state.error ?? "");
  byId("slow").hidden = state.achievedSpeed === null || !state.live;
  write(byId("slow"), `Too heavy: playing at ${Math.round(100 * state.achievedSpeed)}%, with no step skipped`);
  const pausing = state.isPaused ? "Play" : "Pause";
  write(byId("pause").lastChild, pausing);
  byId("pause").querySelector("path").setAttribute("d", ICONS[pausing]);
  write(byId("record").lastChild, isRecording ? "Stop" : "Record");
  byId("record").classList.toggle("on", isRecording);
  byId("stage").classList.toggle("recording", isRecording);
  for (const name of ["save", "replay", "discard"]) byId(name).disabled = !state.take;
  write(byId("export"), state.exporting ? "Exporting…" : "Export");
  byId("record").disabled = !state.live;
  // A recording has its own length, and starts with the settings that it was given.
  for (const control of [byId("defaults"), byId("length")]) {
    if (isRecording && control === document.activeElement) picture.focus();
    control.disabled = isRecording;
  }
  write(byId("renders"), state.take ? (state.take.isSaved ? "The take" : "The take, once saved") : "The demo");
  write(byId("command"), state.command);
};

const confirmReplacing = ({ request, replacing }) => {
  const dialog = byId("confirm");
  dialog.querySelector("p").textContent = `Replace ${replacing.join(" and ")}?`;
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue && send(request, { replacing });
  dialog.showModal();
};

const showFrame = (state, pixels) => {
  if (state.size) {
    const [width, height] = state.size;
    if (picture.width !== width || picture.height !== height) {
      Object.assign(picture, { width, height });
      const shape = +byId("stage").style.getPropertyValue("--shape");
      if (Math.abs(shape / (width / height) - 1) > 0.01) byId("stage").style.setProperty("--shape", width / height);
    }
    const [x, y, across, down] = state.patch;
    context.putImageData(new ImageData(new Uint8ClampedArray(pixels), across, down), x, y);
  }
  const isOutdated = state.refused && isSuperseded(state.refused);
  if ((state.notice || state.problem) && !isOutdated) showMessage(state.problem ?? state.notice, Boolean(state.problem));
  if (state.confirm) confirmReplacing(state.confirm);
  const hasChanged = ["mode", "isPaused", "error", "board", "answered"].some((key) => state[key] !== latest?.[key]);
  latest = state;
  if (hasChanged) showReadouts();
  readoutDue ??= setTimeout(() => ((readoutDue = null), showReadouts()), READOUT_PERIOD);
};

const sendWidth = () => send("fit", { value: Math.round(picture.clientWidth * devicePixelRatio) });
new ResizeObserver(sendWidth).observe(picture);

const mayDiscardTake = () => !latest?.take || latest.take.isSaved || confirm("Discard the take that you have not saved?");
const CLICKS = {
  pause: () => transport("pause", { isPaused: !current().isPaused }, { value: !current().isPaused }),
  step: () => transport("step", { isPaused: true }),
  reset: () => send("reset"),
  defaults: () => send("defaults"),
  record: () => (current().mode === "recording" ? CLICKS.replay() : mayDiscardTake() && transport("record", { mode: "recording", isPaused: false })),
  replay: () => transport("replay", { mode: "replaying", isPaused: false }),
  discard: () => mayDiscardTake() && send("discard"),
  save: () => send("save", { replacing: [] }),
  export: () => send("export", { replacing: [] }),
  copy: () => navigator.clipboard.writeText(latest.command).then(() => showMessage("copied")),
  reconnect: () => connect(sendWidth, showFrame),
};
for (const [id, action] of Object.entries(CLICKS)) byId(id).onclick = () => void ((latest || id === "reconnect") && action());

// A message is about the last thing that was done.
for (const event of ["click", "input"]) addEventListener(event, ({ target }) => target.closest("button, input, select") && showMessage(""), true);

onUse(byId("stem"), "input", ({ value }) => send("name", { stem: value }));
onUse(byId("ending"), "change", ({ value }) => send("name", { ending: value }));
onUse(byId("length"), "change", ({ value }) => send("length", { value }));
onUse(byId("transparent"), "change", ({ checked }) => send("transparent", { value: checked }));
onUse(byId("sound"), "change", ({ checked }) => send("sound", { value: checked }));
onUse(byId("board"), "change", (picker) => (mayDiscardTake() ? send("board", { value: picker.value }) : (picker.value = latest.board)));
onUse(byId("speed"), "change", ({ value }) => send("speed", { value }));
onUse(byId("theme"), "change", ({ checked }) => send("theme", { value: checked ? "light" : "dark" }));
for (const box of overlaySwitches()) {
  onUse(box, "change", () => {
    const chosen = overlaySwitches().filter(({ checked }) => checked);
    send("show", { value: chosen.map(({ value }) => value).join(",") });
  });
}
onUse(byId("guides"), "change", ({ checked }) => send("guides", { value: checked }));
onUse(byId("reduced"), "change", ({ checked }) => send("set", { name: "reduced_motion", value: checked ? "on" : "off" }));

const SHORTCUTS = { p: "pause", ".": "step", r: "reset", t: "record" };
onkeydown = (event) => {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  // Shortcuts still work on a button, since one has the focus after most clicks.
  const isForControl = target.matches("input, select") || byId("confirm").open;
  if (isForControl || ctrlKey || metaKey || altKey || !SHORTCUTS[key.toLowerCase()]) return;
  event.preventDefault();
  byId(SHORTCUTS[key.toLowerCase()]).click();
};

connect(sendWidth, showFrame);
