// Runs before a page's own scripts, and puts everything that tells the time under our control.
// The browser's animation timeline is frozen from outside; here each animation is moved by hand.
(seed) => {
  const EPOCH = Date.UTC(2025, 0, 1);
  const LONGEST_LOAD_MS = 3000;
  const real = {
    Date,
    setTimeout: setTimeout.bind(window),
    nextFrame: requestAnimationFrame.bind(window),
  };
  let now = 0;

  const define = (owner, name, get, set) =>
    Object.defineProperty(owner, name, { get, set, configurable: true });
  const wrap = (owner, name, around) => {
    const original = owner[name];
    owner[name] = function (...args) {
      return around.call(this, original.apply(this, args));
    };
  };

  // Reading the time

  performance.now = () => now;
  define(performance, "timeOrigin", () => EPOCH);
  define(DocumentTimeline.prototype, "currentTime", () => now);
  const stamps = new WeakMap();
  define(Event.prototype, "timeStamp", function () {
    if (!stamps.has(this)) stamps.set(this, now);
    return stamps.get(this);
  });
  const today = () => EPOCH + Math.floor(now);
  window.Date = new Proxy(real.Date, {
    construct: (target, args, kind) => Reflect.construct(target, args.length ? args : [today()], kind),
    apply: () => new real.Date(today()).toString(),
  });
  real.Date.now = today;
  real.Date.prototype.constructor = window.Date;

  let state = BigInt(seed);
  Math.random = () => {
    // SplitMix64, as boards use.
    let z = (state = BigInt.asUintN(64, state + 0x9e3779b97f4a7c15n));
    z = BigInt.asUintN(64, (z ^ (z >> 30n)) * 0xbf58476d1ce4e5b9n);
    z = BigInt.asUintN(64, (z ^ (z >> 27n)) * 0x94d049bb133111ebn);
    return Number((z ^ (z >> 31n)) >> 11n) / 2 ** 53;
  };

  // Timers and frames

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
  window.setTimeout = schedule(false);
  window.setInterval = schedule(true);
  window.clearTimeout = window.clearInterval = window.cancelIdleCallback = (id) => void timers.delete(+id);
  window.requestIdleCallback = (callback) =>
    schedule(false)(callback, 1, { didTimeout: false, timeRemaining: () => 10 });
  window.requestAnimationFrame = (callback) => (frames.set(++lastId, callback), lastId);
  window.cancelAnimationFrame = (id) => void frames.delete(+id);
  window.webkitRequestAnimationFrame = window.requestAnimationFrame;

  // A new task, so that promise chains and posted messages finish first, as between real callbacks.
  const channel = new MessageChannel();
  const nextTask = () =>
    new Promise((resolve) => {
      channel.port1.onmessage = resolve;
      channel.port2.postMessage(null);
    });
  const call = async (callback) => {
    try {
      callback();
    } catch (error) {
      reportError(error);
    }
    await nextTask();
  };
  const earliestTimer = (until) => {
    let first = null;
    for (const timer of timers.values()) {
      if (timer.due <= until + 1e-6 && (!first || timer.due < first.due)) first = timer;
    }
    return first;
  };

  // CSS animations, transitions and Web Animations

  const roots = new Set([document]);
  wrap(Element.prototype, "attachShadow", (root) => (roots.add(root), root));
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
      return start === null || !onOurClock(this) ? start : now - this.currentTime / (this.playbackRate || 1);
    },
    function (start) {
      realStart.set.call(this, start);
      if (start !== null && onOurClock(this)) this.currentTime = (now - start) * this.playbackRate;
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
  const drawings = new WeakMap();
  const drawing = (element) => {
    if (!drawings.has(element)) drawings.set(element, { time: 0, paused: false });
    return drawings.get(element);
  };
  svg.pauseAnimations = function () {
    drawing(this).paused = true;
  };
  svg.unpauseAnimations = function () {
    drawing(this).paused = false;
  };
  svg.animationsPaused = function () {
    return drawing(this).paused;
  };
  svg.setCurrentTime = function (seconds) {
    drawing(this).time = seconds * 1000;
    setCurrentTime.call(this, seconds);
  };
  const moveDrawings = (elapsed) => {
    for (const element of [...roots].flatMap((root) => [...root.querySelectorAll("svg")])) {
      if (element.ownerSVGElement) continue;
      if (!element.querySelector("animate, animateMotion, animateTransform, set")) continue;
      const clock = drawing(element);
      if (!clock.paused) clock.time += elapsed;
      pauseAnimations.call(element);
      setCurrentTime.call(element, clock.time / 1000);
    }
  };

  // What happens in real time, and so must be waited for

  const loading = new Set();
  const waitFor = (promise) => {
    const limit = new Promise((resolve) => real.setTimeout(resolve, LONGEST_LOAD_MS));
    const done = Promise.race([promise, limit]).catch(() => {});
    loading.add(done);
    done.then(() => loading.delete(done));
  };
  // Watching a promise would hide its rejection from the page's unhandled errors, hence the copy.
  const watched = (promise) => (waitFor(promise), promise.then((value) => value));
  const event = (target, ...names) =>
    new Promise((resolve) => names.forEach((name) => target.addEventListener(name, resolve, { once: true })));
  wrap(window, "fetch", watched);
  wrap(window, "createImageBitmap", watched);
  wrap(HTMLImageElement.prototype, "decode", watched);
  for (const name of ["json", "text", "blob", "arrayBuffer"]) wrap(Response.prototype, name, watched);
  wrap(XMLHttpRequest.prototype, "send", function () {
    if (this.readyState !== XMLHttpRequest.DONE) waitFor(event(this, "loadend"));
  });
  const source = Object.getOwnPropertyDescriptor(HTMLImageElement.prototype, "src");
  define(HTMLImageElement.prototype, "src", source.get, function (address) {
    source.set.call(this, address);
    if (!this.complete && this.loading !== "lazy") waitFor(event(this, "load", "error"));
  });
  wrap(Document.prototype, "startViewTransition", (transition) => (waitFor(transition.ready), transition));
  const seenImages = new WeakSet();
  let observing = false;
  for (const observer of [IntersectionObserver, ResizeObserver]) {
    wrap(observer.prototype, "observe", () => void (observing = true));
  }

  // Animation events, observers and hover are only delivered in a real frame. One takes 17 ms,
  // so it is waited for only when one of them may be due.
  const settle = async (frameNeeded) => {
    for (let round = 0; round < 20; round++) {
      for (const image of document.images) {
        if (image.complete || image.loading === "lazy" || seenImages.has(image)) continue;
        seenImages.add(image);
        waitFor(event(image, "load", "error"));
      }
      if (document.fonts.status === "loading") waitFor(document.fonts.ready);
      if (loading.size) await Promise.all(loading);
      else if (anyStageChanged() || frameNeeded) {
        frameNeeded = false;
        // A frame that is out of sight is never drawn, so the top one is asked.
        await top.__verletcli?.realFrame();
      } else return;
      await nextTask();
    }
  };

  const moveTo = (time) => {
    const elapsed = Math.max(time - now, 0);
    now += elapsed;
    if (elapsed) moveAnimations(elapsed);
    moveDrawings(elapsed);
  };

  const children = () =>
    Array.from({ length: window.length }, (_, index) => {
      try {
        return window[index].__verletcli;
      } catch {
        return null; // Another origin's frame stays at its first moment.
      }
    }).filter(Boolean);

  let origin = null;
  const step = async (time, hovering) => {
    if (origin === null) {
      origin = time;
      for (const element of document.querySelectorAll("*")) if (element.shadowRoot) roots.add(element.shadowRoot);
      // A caret blinks in real time.
      const style = new CSSStyleSheet();
      style.replaceSync("* { caret-color: transparent !important; scroll-behavior: auto !important }");
      document.adoptedStyleSheets.push(style);
      await settle(true);
    }
    for (let timer; (timer = earliestTimer(time - origin)); ) {
      moveTo(Math.min(timer.due, time - origin));
      nesting = timer.nesting;
      if (timer.repeats) arm(timer);
      else timers.delete(timer.id);
      await call(timer.run);
    }
    nesting = 0;
    moveTo(time - origin);
    await settle(false);
    for (const [id, callback] of [...frames]) if (frames.delete(id)) await call(() => callback(now));
    await settle(observing || hovering);
    for (const child of children()) await child.step(time, false);
  };

  Object.defineProperty(window, "__verletcli", {
    value: { step, realFrame: () => new Promise(real.nextFrame) },
  });
}
