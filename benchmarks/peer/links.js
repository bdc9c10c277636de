// The peer for the link solver: the same passes over a 300x300 cloth, as a plain loop.
const SIDE = 300, PASSES = 60, REST = 1;
const x = new Float64Array(SIDE * SIDE), y = x.slice(), weight = x.slice(), first = [], second = [];
for (let i = 0; i < x.length; i++) {
  x[i] = (i % SIDE) * 1.01 + Math.sin(i) * 0.1;
  y[i] = Math.floor(i / SIDE) * 1.05;
  weight[i] = i < SIDE ? 0 : 1;
}
// In our order: even then odd links across, then down. Independent neighbours suit a CPU too.
for (const [stride, along] of [[1, (i) => i % SIDE], [SIDE, (i) => Math.floor(i / SIDE)]]) {
  for (const parity of [0, 1]) for (let i = 0; i < x.length; i++) {
    if (along(i) % 2 === parity && along(i) < SIDE - 1) { first.push(i); second.push(i + stride); }
  }
}
const a = Int32Array.from(first), b = Int32Array.from(second);
const shortest = new Float64Array(a.length).fill(0.3 * REST), longest = shortest.slice().fill(REST);

function relax() {
  for (let link = 0; link < a.length; link++) {
    const i = a[link], j = b[link], both = weight[i] + weight[j];
    if (both === 0) continue;
    const dx = x[j] - x[i], dy = y[j] - y[i], length = Math.sqrt(dx * dx + dy * dy) || 1e-9;
    const goal = length < shortest[link] ? shortest[link] : length > longest[link] ? longest[link] : length;
    const share = (length - goal) / (length * both);
    x[i] += dx * share * weight[i]; y[i] += dy * share * weight[i];
    x[j] -= dx * share * weight[j]; y[j] -= dy * share * weight[j];
  }
}

for (let pass = 0; pass < 10; pass++) relax();
const started = performance.now();
for (let pass = 0; pass < PASSES; pass++) relax();
console.log(((performance.now() - started) * 1e6) / (PASSES * a.length));
