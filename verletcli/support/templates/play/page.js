// Shows each frame, and wires up the rest of the page.

// In milliseconds. Laying the page out for every frame would take time from the board.
const READOUT_PERIOD = 90;
const ICONS = { Pause: "M5 3v10M11 3v10", Play: "M4 3v10l9-5z" };

const context = picture.getContext("2d");
const overlaySwitches = () => [...byId("overlays").querySelectorAll("input")];
let latest = null;
let readoutDue = null;

const say = (text, isBad = false) => {
  byId("said").textContent = text;
  byId("said").className = isBad ? "bad" : "";
};

const hintFor = ({ mode, live }) => {
  if (mode === "recording") return "Recording";
  if (mode === "replaying") return "Replaying the take";
  return live.isTouched ? "" : `${live.followsHover ? "Move over" : "Press"} the board to take over`;
};

const showLive = (about) => {
  const { controls, live } = about;
  hand.field = controls.field;
  picture.classList.toggle("held", live.isTouched && live.isPressed);
  write(byId("summary"), controls.summary);
  write(byId("time"), `step ${live.step} · ${live.time.toFixed(1)} s`);
  write(byId("hint"), hintFor(about));
  document.documentElement.className = live.theme;
  byId("stage").style.setProperty("--backdrop", live.colours.background);
  follow(byId("theme"), live.theme === "light", "checked");
  follow(byId("reduced"), live.reducedMotion, "checked");
  follow(byId("guides"), live.guides, "checked");
  byId("overlays").hidden = !live.hasScene;
  for (const box of overlaySwitches()) follow(box, live.show.includes(box.value), "checked");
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
  const about = latest;
  if (!about) return;
  const isRecording = about.mode === "recording";
  if (!byId("board").length) byId("board").append(...about.boards.map((name) => new Option(name, name)));
  for (const name of ["board", "speed", "stem", "ending"]) follow(byId(name), about[name]);
  byId("sound").parentElement.hidden = about.sound === null;
  follow(byId("sound"), Boolean(about.sound), "checked");
  document.title = `${about.board} · verletcli play`;
  if (about.live) showLive(about);
  showNotes(about);
  byId("hint").hidden = !about.live || !byId("hint").textContent;
  byId("error").hidden = !about.error;
  write(byId("error").firstElementChild, about.error ?? "");
  byId("slow").hidden = about.shortfall === null || !about.live;
  write(byId("slow"), `Too heavy for real time: playing at ${Math.round(100 * about.shortfall)}%, with no step skipped`);
  const pausing = about.isPaused ? "Play" : "Pause";
  write(byId("pause").lastChild, pausing);
  byId("pause").querySelector("path").setAttribute("d", ICONS[pausing]);
  write(byId("record").lastChild, isRecording ? "Stop" : "Record");
  byId("record").classList.toggle("on", isRecording);
  byId("stage").classList.toggle("recording", isRecording);
  for (const name of ["save", "replay", "discard"]) byId(name).disabled = !about.take;
  write(byId("export"), about.exporting ? "Exporting…" : "Export");
  byId("record").disabled = !about.live;
  byId("defaults").disabled = isRecording;
  write(byId("renders"), about.take ? (about.take.isSaved ? "The take" : "The take, once saved") : "The demo");
  write(byId("command"), about.command);
};

const confirmReplacing = ({ request, replacing }) => {
  const dialog = byId("confirm");
  dialog.querySelector("p").textContent = `Replace ${replacing.join(" and ")}?`;
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue && ask(request, { replacing });
  dialog.showModal();
};

const showFrame = (about, pixels) => {
  if (about.size) {
    const [width, height] = about.size;
    if (picture.width !== width || picture.height !== height) {
      Object.assign(picture, { width, height });
      const shape = +byId("stage").style.getPropertyValue("--shape");
      if (Math.abs(shape / (width / height) - 1) > 0.01) byId("stage").style.setProperty("--shape", width / height);
    }
    const [x, y, across, down] = about.patch;
    context.putImageData(new ImageData(new Uint8ClampedArray(pixels), across, down), x, y);
  }
  if (about.notice || about.problem) say(about.problem ?? about.notice, Boolean(about.problem));
  if (about.confirm) confirmReplacing(about.confirm);
  const isNews = ["mode", "isPaused", "error", "board"].some((key) => about[key] !== latest?.[key]);
  latest = about;
  if (isNews) showReadouts();
  readoutDue ??= setTimeout(() => ((readoutDue = null), showReadouts()), READOUT_PERIOD);
};

const tellRoom = () => ask("fit", { value: Math.round(picture.clientWidth * devicePixelRatio) });
new ResizeObserver(tellRoom).observe(picture);

const losesNothing = () => !latest?.take || latest.take.isSaved || confirm("Discard the take that you have not saved?");
const CLICKS = {
  pause: () => ask("pause", { value: !latest.isPaused }),
  step: () => ask("step"),
  reset: () => ask("reset"),
  defaults: () => ask("defaults"),
  record: () => (latest.mode === "recording" ? ask("replay") : losesNothing() && ask("record")),
  replay: () => ask("replay"),
  discard: () => losesNothing() && ask("discard"),
  save: () => ask("save", { replacing: [] }),
  export: () => ask("export", { replacing: [] }),
  copy: () => navigator.clipboard.writeText(latest.command).then(() => say("copied")),
  reconnect: () => connect(tellRoom, showFrame),
};
for (const [id, action] of Object.entries(CLICKS)) byId(id).onclick = action;

// A message is about the last thing that was done.
for (const event of ["click", "input"]) addEventListener(event, ({ target }) => target.closest("button, input, select") && say(""), true);

const tellName = () => ask("name", { stem: byId("stem").value, ending: byId("ending").value });
onUse(byId("stem"), "input", tellName);
onUse(byId("ending"), "change", tellName);
onUse(byId("sound"), "change", ({ checked }) => ask("sound", { value: checked }));
onUse(byId("board"), "change", (picker) => (losesNothing() ? ask("board", { value: picker.value }) : (picker.value = latest.board)));
onUse(byId("speed"), "change", ({ value }) => ask("speed", { value }));
onUse(byId("theme"), "change", ({ checked }) => ask("theme", { value: checked ? "light" : "dark" }));
for (const box of overlaySwitches()) {
  onUse(box, "change", () => {
    const chosen = overlaySwitches().filter(({ checked }) => checked);
    ask("show", { value: chosen.map(({ value }) => value).join(",") });
  });
}
onUse(byId("guides"), "change", ({ checked }) => ask("guides", { value: checked }));
onUse(byId("reduced"), "change", ({ checked }) => ask("set", { name: "reduced_motion", value: checked ? "on" : "off" }));

const SHORTCUTS = { p: "pause", ".": "step", r: "reset", t: "record" };
onkeydown = (event) => {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  // Shortcuts still work on a button, since one has the focus after most clicks.
  const isForControl = target.matches("input, select") || byId("confirm").open;
  if (isForControl || ctrlKey || metaKey || altKey || !SHORTCUTS[key.toLowerCase()]) return;
  event.preventDefault();
  byId(SHORTCUTS[key.toLowerCase()]).click();
};

connect(tellRoom, showFrame);
