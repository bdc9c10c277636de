import gsap from "gsap";
import { ScrollTrigger } from "gsap/ScrollTrigger";

gsap.registerPlugin(ScrollTrigger);
document.body.innerHTML = `<h1 id="title">Scroll down</h1><p style="height: 300px"></p>
  <section id="pinned"><div class="tile" id="wheel"></div></section>
  <p style="height: 300px"></p><div class="tile" id="card"></div><p style="height: 200px"></p>`;

const isCalm = location.search === "?careful" && matchMedia("(prefers-reduced-motion)").matches;
const unlessCalm = (motion) => (isCalm ? {} : motion);
gsap.from("#title", { opacity: 0, duration: 0.8, ...unlessCalm({ y: 60, ease: "back.out" }) });
gsap.to("#wheel", {
  backgroundColor: "#f7705f",
  ...unlessCalm({ x: 400, rotation: 270 }),
  scrollTrigger: { trigger: "#pinned", start: "top 30%", end: "+=250", scrub: 0.3, pin: true },
});
gsap.from("#card", { opacity: 0, ...unlessCalm({ scale: 0.3 }), scrollTrigger: "#card" });
