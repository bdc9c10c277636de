// Finds the timers that would go on after the watch has ended. They are told apart by their delays,
// since a timeout that sets itself again is a new timer each time.

// A timeout that has been set by this many timeouts in a row is taken to repeat.
const REPEATING_DEPTH = 4;
const MOST_TIMERS_AHEAD = 200;

const delaysThatRan = new Set();
// Those of the step under way, and those that set off a change that --ignore allows.
const latestDelays = new Set();
const allowedDelays = new Set();
timerListeners.push(({ delay }) => [delaysThatRan, latestDelays].forEach((delays) => delays.add(delay)));
const allowLatestTimers = () => latestDelays.forEach((delay) => allowedDelays.add(delay));
const forgetLatestTimers = () => latestDelays.clear();

// Only running a timeout can show that it sets itself again, so this leaves the page of no more use.
const repeatingTimers = async () => {
  const ranInWatch = new Set(delaysThatRan);
  // What the page does from here on is past the run, and must not end it.
  for (const name of ["error", "unhandledrejection"]) addEventListener(name, (event) => event.preventDefault());
  navigation.addEventListener("navigate", (event) => event.preventDefault());
  const found = new Map();
  for (let turn = 0; turn < MOST_TIMERS_AHEAD; turn++) {
    for (const { id, delay, repeats, nesting: depth } of [...timers.values()]) {
      if (!repeats && depth < REPEATING_DEPTH) continue;
      timers.delete(id);
      if (!allowedDelays.has(delay)) found.set(delay, ranInWatch.has(delay));
    }
    const next = earliestTimer(Infinity);
    if (!next) break;
    await runTimers(next.due);
  }
  const inFrames = await Promise.all(childFrames().map((child) => child.repeatingTimers()));
  // Each is its delay in milliseconds, and whether it ran during the watch.
  return [...found, ...inFrames.flat()];
};
