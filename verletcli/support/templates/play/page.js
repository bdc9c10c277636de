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
  const { controls, live } = state;
  pointer.field = controls.field;
  picture.classList.toggle("held", live.hasTakenOver && live.isPressed);
  write(byId("summary"), controls.summary);
  write(byId("time"), `step ${live.step} · ${live.time.toFixed(1)} s`);
  write(byId("hint"), hintFor(state));
  document.documentElement.className = live.theme;
  byId("stage").style.setProperty("--backdrop", live.colours.background);
  syncControl(byId("theme"), live.theme === "light", "checked");
  syncControl(byId("reduced"), live.reducedMotion, "checked");
  syncControl(byId("guides"), live.guides, "checked");
  byId("overlays").hidden = !live.hasScene;
  for (const box of overlaySwitches()) syncControl(box, live.show.includes(box.value), "checked");
  showControls(controls, live);
  showStats(live.stats, live.step);
};

const showNotes = ({ take, warnings }) => {
  write(byId("restored"), take?.restored ?? "");
  byId("restored").hidden = !take?.restored;
  const list = byId("warnings");
  if (list.textContent !== warnings.join("")) list.replaceChildren(...warnings.map((text) => make("li", {}, text)));
  list.hidden = !warnings.length;
};

const showReadouts = () => {
  const state = latest;
  if (!state) return;
  const isRecording = state.mode === "recording";
  if (!byId("board").length) byId("board").append(...state.boards.map((name) => new Option(name, name)));
  for (const name of ["board", "speed", "stem", "ending"]) syncControl(byId(name), state[name]);
  byId("sound").parentElement.hidden = state.sound === null;
  syncControl(byId("sound"), Boolean(state.sound), "checked");
  document.title = `${state.board} · verletcli play`;
  if (state.live) showLive(state);
  showNotes(state);
  byId("hint").hidden = !state.live || !byId("hint").textContent;
  byId("error").hidden = !state.error;
  write(byId("error").firstElementChild, state.error ?? "");
  byId("slow").hidden = state.achievedSpeed === null || !state.live;
  write(byId("slow"), `Too heavy for real time: playing at ${Math.round(100 * state.achievedSpeed)}%, with no step skipped`);
  const pausing = state.isPaused ? "Play" : "Pause";
  write(byId("pause").lastChild, pausing);
  byId("pause").querySelector("path").setAttribute("d", ICONS[pausing]);
  write(byId("record").lastChild, isRecording ? "Stop" : "Record");
  byId("record").classList.toggle("on", isRecording);
  byId("stage").classList.toggle("recording", isRecording);
  for (const name of ["save", "replay", "discard"]) byId(name).disabled = !state.take;
  write(byId("export"), state.exporting ? "Exporting…" : "Export");
  byId("record").disabled = !state.live;
  byId("defaults").disabled = isRecording;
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
  if (state.notice || state.problem) showMessage(state.problem ?? state.notice, Boolean(state.problem));
  if (state.confirm) confirmReplacing(state.confirm);
  const hasChanged = ["mode", "isPaused", "error", "board"].some((key) => state[key] !== latest?.[key]);
  latest = state;
  if (hasChanged) showReadouts();
  readoutDue ??= setTimeout(() => ((readoutDue = null), showReadouts()), READOUT_PERIOD);
};

const sendWidth = () => send("fit", { value: Math.round(picture.clientWidth * devicePixelRatio) });
new ResizeObserver(sendWidth).observe(picture);

const mayDiscardTake = () => !latest?.take || latest.take.isSaved || confirm("Discard the take that you have not saved?");
const CLICKS = {
  pause: () => send("pause", { value: !latest.isPaused }),
  step: () => send("step"),
  reset: () => send("reset"),
  defaults: () => send("defaults"),
  record: () => (latest.mode === "recording" ? send("replay") : mayDiscardTake() && send("record")),
  replay: () => send("replay"),
  discard: () => mayDiscardTake() && send("discard"),
  save: () => send("save", { replacing: [] }),
  export: () => send("export", { replacing: [] }),
  copy: () => navigator.clipboard.writeText(latest.command).then(() => showMessage("copied")),
  reconnect: () => connect(sendWidth, showFrame),
};
for (const [id, action] of Object.entries(CLICKS)) byId(id).onclick = action;

// A message is about the last thing that was done.
for (const event of ["click", "input"]) addEventListener(event, ({ target }) => target.closest("button, input, select") && showMessage(""), true);

const sendName = () => send("name", { stem: byId("stem").value, ending: byId("ending").value });
onUse(byId("stem"), "input", sendName);
onUse(byId("ending"), "change", sendName);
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
