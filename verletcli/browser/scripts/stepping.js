// One step of the clock, and all that is called from outside.

const MOST_ROUNDS = 20;

let observing = false;
for (const observer of [IntersectionObserver, ResizeObserver]) {
  wrap(observer.prototype, "observe", () => void ((observing = true), markDirty()));
}
// A page with a canvas may copy a video's picture at any time.
let hasCanvas = false;
wrap(HTMLCanvasElement.prototype, "getContext", (context) => ((hasCanvas = true), context));

let hovering = false;
const frameMayMatter = () =>
  observing || hovering || everywhere("[loading=lazy]").some((element) => !element.complete);

// Animation and scroll events, observers, lazy loading and hover only happen in a real frame. One
// takes 17 ms, so it is waited for only when one of them may be due.
const settle = async (frameNeeded, ranScripts) => {
  for (let round = 0; round < MOST_ROUNDS; round++) {
    await tasksDone();
    findRoots();
    loadPlayers();
    if ((ranScripts || loading.size) && (await loadsDone())) {
      markDirty();
      frameNeeded ||= frameMayMatter();
      ranScripts = true;
    } else if (anyStageChanged() || frameNeeded || scrolled) {
      frameNeeded = scrolled = false;
      // A frame that is out of sight is never drawn, so the top one is asked.
      await top.__verletcli.realFrame();
      // Observers are told in tasks that the frame queues as it ends.
      await tasksDone();
      ranScripts = true;
    } else return;
  }
};

const moveTo = (time) => {
  const elapsed = Math.max(time - now, 0);
  now += elapsed;
  if (elapsed) {
    lead = readings = 0;
    moveAnimations(elapsed);
    movePlayers(elapsed);
  }
  moveSvgClocks(elapsed);
};

// Each is told of a timer just before it runs.
const timerListeners = [];
const runTimers = async (until) => {
  const next = () => {
    const timer = earliestTimer(until);
    moveTo(timer ? Math.min(timer.due, until) : until);
    if (!timer) return null;
    nesting = timer.nesting;
    for (const listener of timerListeners) listener(timer);
    if (timer.repeats) arm(timer);
    else timers.delete(timer.id);
    return timer.run;
  };
  do {
    const isAnyDue = earliestTimer(until) !== null;
    if (isAnyDue) markDirty();
    await runCallbacks(next);
    await settle(false, isAnyDue);
  } while (earliestTimer(until));
  nesting = 0;
};

const runFrames = async () => {
  // As in a browser, a frame is always later than the moment at which it was asked for.
  const due = [...frames].filter(([, { askedAt }]) => askedAt < moment() - 1e-6).reverse();
  if (!due.length) return false;
  markDirty();
  if (hasCanvas) await showPlayers();
  const next = () => {
    while (due.length) {
      const [id, { callback }] = due.pop();
      if (frames.delete(id)) return () => callback(moment());
    }
    return null;
  };
  while (!(await runCallbacks(next))) await settle(false, true);
  return true;
};

// The clock pauses after a step that throws, so that the error is reported at its own time.
let hasThrown = false;
for (const name of ["error", "unhandledrejection"]) addEventListener(name, () => void (hasThrown = true));
const pauseIfThrown = () => {
  const wantsPause = hasThrown;
  hasThrown = false;
  return wantsPause;
};

// Each is called at the end of each step, and returns true to ask for a pause there.
const stepListeners = [keepHidden, followSubject, pauseIfThrown];
let origin = null;
const step = async (time, length, isTouched, isHovering) => {
  const isFirst = origin === null;
  origin ??= time;
  hovering = isHovering;
  if (isFirst || isTouched) {
    markDirty();
    await settle(isFirst || frameMayMatter(), true);
  }
  await runTimers(time - origin);
  if (isFirst) lead = Math.min(1, length / 2);
  const ranFrames = await runFrames();
  if (dirty) await settle(frameMayMatter(), ranFrames);
  dirty = false;
  let wantsPause = false;
  for (const child of childFrames()) wantsPause = (await child.step(time, length, isTouched, false)) || wantsPause;
  if (isFirst) findUnclocked();
  return stepListeners.filter((listener) => listener(time)).length > 0 || wantsPause;
};

// Pages often finish starting in a brief timer, or in the frame after their first. Nobody's hand is
// quick enough to come before that.
const START_UP_MS = 100;
const isStarting = (isFirstStep) =>
  (isFirstStep && frames.size > 0) ||
  [...timers.values()].some((timer) => !timer.repeats && timer.due <= START_UP_MS) ||
  childFrames().some((child) => child.isStarting(isFirstStep));

const prepare = async () => {
  await showPlayers();
  findUnclocked();
  for (const child of childFrames()) await child.prepare();
};
const allUnclocked = () => [...unclocked, ...childFrames().flatMap((child) => child.allUnclocked())];
const calls = {
  ...{ step, prepare, allUnclocked, addRoot, requestsArrived, isStarting, addMargins, removeMargins },
  ...{ scroll, shows, aimAt, coverOf, follow, followed, hide, neverMatched },
  ...{ shadowRootOf, innermostAt, frameElement: window.frameElement },
  realFrame: () => new Promise(real.nextFrame),
  answerRequests: (wereAny) => answerRequests(wereAny),
  async runSteps(first, last, milliseconds, parts, isTouched, isHovering) {
    for (let number = first; ; number++) {
      const time = (number * milliseconds) / parts;
      const wantsPause = await step(time, milliseconds / parts, isTouched && number === first, isHovering);
      if (wantsPause || number === last) return [number, allUnclocked()];
    }
  },
  // A capture that races the browser's next frame may be drawn in either of two ways.
  async readyPicture() {
    await prepare();
    await settle(true, true);
    addMargins();
    return allUnclocked();
  },
  async ask(name, args) {
    try {
      return { value: await calls[name](...args) };
    } catch (error) {
      if (error instanceof BadSelector) return { problem: error.message };
      throw error;
    }
  },
};
Object.defineProperty(window, "__verletcli", { value: calls });
