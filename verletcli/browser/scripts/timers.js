// Timers and frame callbacks, which run only when the clock is stepped.

const IDLE_MS = 10;
const CALLBACKS_A_TASK = 256;

const timers = new Map();
const frames = new Map();
let lastId = 0;
let nesting = 0;
// As in browsers, deeply nested timers wait at least 4 ms, so time always moves on.
const arm = (timer) => {
  timer.due = now + (nesting > 5 ? Math.max(timer.delay, 4) : timer.delay);
  timer.nesting = nesting + 1;
};
const schedule = (repeats) => (callback, delay, ...args) => {
  const run = typeof callback === "function" ? () => callback.apply(window, args) : () => (0, eval)(callback);
  const timer = { id: ++lastId, run, repeats, delay: Math.max(0, delay | 0) };
  arm(timer);
  timers.set(timer.id, timer);
  return timer.id;
};
const later = schedule(false);
window.setTimeout = later;
window.setInterval = schedule(true);
window.clearTimeout = window.clearInterval = window.cancelIdleCallback = (id) => void timers.delete(+id);
window.requestIdleCallback = (callback) =>
  later(() => {
    const deadline = read() + IDLE_MS;
    callback({ didTimeout: false, timeRemaining: () => Math.max(deadline - read(), 0) });
  }, 1);
AbortSignal.timeout = (delay) => {
  const controller = new AbortController();
  later(() => controller.abort(new DOMException("signal timed out", "TimeoutError")), delay);
  return controller.signal;
};
scheduler.postTask = (task, { delay, ...options } = {}) =>
  delay ? new Promise((due) => later(due, delay)).then(() => real.postTask(task, options)) : real.postTask(task, options);

const nextFrame = (callback) => (frames.set(++lastId, { callback, askedAt: moment() }), lastId);
window.requestAnimationFrame = window.webkitRequestAnimationFrame = nextFrame;
window.cancelAnimationFrame = (id) => void frames.delete(+id);

const earliestTimer = (until) => {
  let first = null;
  for (const timer of timers.values()) {
    if (timer.due <= until + 1e-6 && (!first || timer.due < first.due)) first = timer;
  }
  return first;
};

// Each listener of one event runs one callback. Promises settle between them, as between real
// callbacks, but nothing that happens in real time can come between them.
const channel = new MessageChannel();
let batch = null;
for (let turn = 1; turn <= CALLBACKS_A_TASK; turn++) {
  channel.port1.addEventListener("message", (event) => {
    const callback = batch.next();
    if (!callback || turn === CALLBACKS_A_TASK) {
      event.stopImmediatePropagation();
      batch.done(!callback);
    }
    callback?.();
  });
}
channel.port1.start();
// Runs what `next` gives, up to a task's worth. Resolves to true if it ran out.
const runCallbacks = (next) =>
  new Promise((done) => {
    batch = { next, done };
    channel.port2.postMessage(null);
  });
