// Each stat's value, and a line of its last few seconds.

const KEPT = 60;

const traces = new Map();
const shortly = (number) => (Math.abs(number) >= 1e6 ? number.toExponential(2) : `${+number.toPrecision(Math.abs(number) >= 1000 ? 6 : 3)}`);

const traceFor = (name) => {
  const row = make("div", { className: "stat" }, make("span", {}, name), make("output", { ariaLive: "off" }));
  row.insertAdjacentHTML("beforeend", '<svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true"><path/></svg>');
  return { row, output: row.querySelector("output"), path: row.querySelector("path"), values: [], step: -1 };
};

const showStats = (stats, step) => {
  if (`${Object.keys(stats).sort()}` !== `${[...traces.keys()].sort()}`) {
    traces.clear();
    for (const name of Object.keys(stats)) traces.set(name, traceFor(name));
    byId("stats").replaceChildren(...[...traces.values()].map(({ row }) => row));
  }
  for (const [name, trace] of traces) {
    const numbers = [stats[name]].flat();
    write(trace.output, numbers.slice(0, 8).map(shortly).join("  "));
    if (step < trace.step) trace.values = [];
    if (step === trace.step || !numbers.length) continue;
    const mean = numbers.reduce((sum, number) => sum + number) / numbers.length;
    Object.assign(trace, { step, values: [...trace.values.slice(1 - KEPT), mean] });
    const [low, high] = [Math.min(...trace.values), Math.max(...trace.values)];
    const points = trace.values.map((value, index) => `${index / (trace.values.length - 1 || 1)} ${high > low ? (high - value) / (high - low) : 1}`);
    trace.path.setAttribute("d", `M${points.join("L")}`);
  }
};
