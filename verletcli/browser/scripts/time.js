// Everything that tells the time reads `now`, and everything random follows the seed.

const EPOCH = Date.UTC(2025, 0, 1);
// A loop that waits for time to pass would never end. So after this many readings of one moment,
// each one more is this many milliseconds later.
const FREE_READINGS = 200;
const READING_COST = 0.002;

let now = 0;
// How far scripts see past `now` in the first frame, whose time must not be that of the load.
let lead = 0;
let readings = 0;
const moment = () => now + lead;
const read = () => moment() + Math.max(++readings - FREE_READINGS, 0) * READING_COST;
const today = () => EPOCH + Math.floor(read());

performance.now = read;
define(performance, "timeOrigin", () => EPOCH);
define(DocumentTimeline.prototype, "currentTime", moment);
const stamps = new WeakMap();
define(Event.prototype, "timeStamp", function () {
  if (!stamps.has(this)) stamps.set(this, moment());
  return stamps.get(this);
});

window.Date = new Proxy(real.Date, {
  construct: (target, args, kind) => Reflect.construct(target, args.length ? args : [today()], kind),
  apply: () => new real.Date(today()).toString(),
});
real.Date.now = today;
real.Date.prototype.constructor = window.Date;

const dateFormat = Intl.DateTimeFormat.prototype;
const formatOf = Object.getOwnPropertyDescriptor(dateFormat, "format").get;
define(dateFormat, "format", function () {
  const format = formatOf.call(this);
  return (date = today()) => format(date);
});
replace(dateFormat, "formatToParts", (original, date = today()) => original(date));

if (window.Temporal) {
  const { Now, Instant } = Temporal;
  Now.instant = () => Instant.fromEpochMilliseconds(today());
  Now.zonedDateTimeISO = (zone = Now.timeZoneId()) => Now.instant().toZonedDateTimeISO(zone);
  for (const kind of ["DateTime", "Date", "Time"]) {
    Now[`plain${kind}ISO`] = (zone) => Now.zonedDateTimeISO(zone)[`toPlain${kind}`]();
  }
}

for (const [name, { get }] of Object.entries(Object.getOwnPropertyDescriptors(PerformanceTiming.prototype))) {
  // All of the loading happens at time 0. A stage that it has not reached reads as 0.
  if (get) define(PerformanceTiming.prototype, name, () => get.call(performance.timing) && EPOCH);
}
replace(performance, "mark", (mark, name, options) => mark(name, { startTime: read(), ...options }));
replace(performance, "measure", (measure, name, start, end) => {
  const span = typeof start === "string" ? { start } : { ...start };
  const hasEnd = span.end !== undefined || (span.start !== undefined && span.duration !== undefined);
  return measure(name, hasEnd ? span : { ...span, end: end ?? read() });
});

let randomState = BigInt(settings.seed);
Math.random = () => {
  // SplitMix64, as boards use.
  let z = (randomState = BigInt.asUintN(64, randomState + 0x9e3779b97f4a7c15n));
  z = BigInt.asUintN(64, (z ^ (z >> 30n)) * 0xbf58476d1ce4e5b9n);
  z = BigInt.asUintN(64, (z ^ (z >> 27n)) * 0x94d049bb133111ebn);
  return Number((z ^ (z >> 31n)) >> 11n) / 2 ** 53;
};
