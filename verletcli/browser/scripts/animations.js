// CSS animations, transitions and Web Animations. The browser's own timeline is frozen from
// outside, and each is moved by hand.

// Animations with no element are not listed by the document.
const played = new Set();
wrap(Animation.prototype, "play", function () {
  played.add(this);
});
const onOurClock = (animation) => animation.timeline instanceof DocumentTimeline;
const realStart = Object.getOwnPropertyDescriptor(Animation.prototype, "startTime");
define(
  Animation.prototype,
  "startTime",
  function () {
    const start = realStart.get.call(this);
    return start === null || !onOurClock(this) ? start : moment() - this.currentTime / (this.playbackRate || 1);
  },
  function (start) {
    realStart.set.call(this, start);
    if (start !== null && onOurClock(this)) this.currentTime = (moment() - start) * this.playbackRate;
  },
);
const animations = () => {
  for (const animation of played) if (animation.playState !== "running") played.delete(animation);
  const listed = [...roots].flatMap((root) => root.getAnimations());
  return [...new Set([...listed, ...played])].filter(onOurClock);
};
const stage = (animation) => {
  const timing = animation.effect?.getComputedTiming() ?? {};
  return [animation.playState, timing.currentIteration, timing.localTime < timing.delay].join();
};
let stages = new Map();
const anyStageChanged = () => {
  const before = stages;
  stages = new Map(animations().map((animation) => [animation, stage(animation)]));
  return stages.size !== before.size || [...stages].some(([key, value]) => before.get(key) !== value);
};
const moveAnimations = (elapsed) => {
  for (const animation of animations()) {
    if (animation.playState !== "running") continue;
    markDirty();
    const end = animation.effect?.getComputedTiming().endTime ?? 0;
    const time = animation.currentTime + elapsed * animation.playbackRate;
    // Summed steps can fall a hair short of the end, which would finish a step late.
    const whole = Math.abs(time - Math.round(time)) < 0.05 ? Math.round(time) : time;
    animation.currentTime = animation.playbackRate > 0 ? Math.min(whole, end) : Math.max(whole, 0);
  }
};

// SVG SMIL: really paused for good, while the page sees a clock that it can pause and set.

const svg = SVGSVGElement.prototype;
const { pauseAnimations, setCurrentTime } = svg;
const svgClocks = new WeakMap();
const svgClockOf = (element) => {
  if (!svgClocks.has(element)) svgClocks.set(element, { time: 0, paused: false });
  return svgClocks.get(element);
};
svg.pauseAnimations = function () {
  svgClockOf(this).paused = true;
};
svg.unpauseAnimations = function () {
  svgClockOf(this).paused = false;
};
svg.animationsPaused = function () {
  return svgClockOf(this).paused;
};
svg.setCurrentTime = function (seconds) {
  svgClockOf(this).time = seconds * 1000;
  setCurrentTime.call(this, seconds);
};
const moveSvgClocks = (elapsed) => {
  for (const element of everywhere("svg")) {
    if (element.ownerSVGElement) continue;
    if (!element.querySelector("animate, animateMotion, animateTransform, set")) continue;
    const clock = svgClockOf(element);
    if (!clock.paused) clock.time += elapsed;
    markDirty();
    pauseAnimations.call(element);
    setCurrentTime.call(element, clock.time / 1000);
  }
};
