import lottie from "lottie-web";

const still = (k) => ({ a: 0, k });
const eased = { i: { x: 0.5, y: 1 }, o: { x: 0.5, y: 0 } };
const turning = { a: 1, k: [{ t: 0, s: [0], ...eased }, { t: 60, s: [360] }] };
const square = {
  ...{ ty: 4, ip: 0, op: 60, st: 0 },
  ks: { o: still(100), r: turning, p: still([100, 100]), a: still([0, 0]), s: still([100, 100]) },
  shapes: [
    { ty: "rc", p: still([0, 0]), s: still([80, 80]), r: still(12) },
    { ty: "fl", c: still([0.25, 0.8, 0.7, 1]), o: still(100) },
  ],
};

document.body.innerHTML = `<div id="player" style="position: sticky; top: 0; width: 200px"></div>
  <p style="height: 500px"></p>`;
lottie.loadAnimation({
  container: document.getElementById("player"),
  animationData: { v: "5.7.0", fr: 30, ip: 0, op: 60, w: 200, h: 200, layers: [square] },
  loop: true,
  autoplay: !(location.search === "?careful" && matchMedia("(prefers-reduced-motion)").matches),
});
