// Each stat's value, and a line of its last few seconds.

const HISTORY_LENGTH = 60;

const sparklines = new Map();
const formatNumber = (number) => (Math.abs(number) >= 1e6 ? number.toExponential(2) : `${+number.toPrecision(Math.abs(number) >= 1000 ? 6 : 3)}`);

const newSparkline = (name) => {
  const row = make("div", { className: "stat" }, make("span", {}, name), make("output", { ariaLive: "off" }));
  row.insertAdjacentHTML("beforeend", '<svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true"><path/></svg>');
  return { row, output: row.querySelector("output"), path: row.querySelector("path"), values: [], step: -1 };
};

const showStats = (stats, step) => {
  if (`${Object.keys(stats).sort()}` !== `${[...sparklines.keys()].sort()}`) {
    sparklines.clear();
    for (const name of Object.keys(stats)) sparklines.set(name, newSparkline(name));
    byId("stats").replaceChildren(...[...sparklines.values()].map(({ row }) => row));
  }
  for (const [name, sparkline] of sparklines) {
    const numbers = [stats[name]].flat();
    write(sparkline.output, numbers.slice(0, 8).map(formatNumber).join("  "));
    if (step < sparkline.step) sparkline.values = [];
    if (step === sparkline.step || !numbers.length) continue;
    const mean = numbers.reduce((sum, number) => sum + number) / numbers.length;
    Object.assign(sparkline, { step, values: [...sparkline.values.slice(1 - HISTORY_LENGTH), mean] });
    const [low, high] = [Math.min(...sparkline.values), Math.max(...sparkline.values)];
    const points = sparkline.values.map((value, index) => `${index / (sparkline.values.length - 1 || 1)} ${high > low ? (high - value) / (high - low) : 1}`);
    sparkline.path.setAttribute("d", `M${points.join("L")}`);
  }
};
