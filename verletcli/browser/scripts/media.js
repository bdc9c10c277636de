// Video and audio are really paused for good. The page sees them play on the clock, and a video
// is moved to its time whenever its picture may be needed.

const TIME_UPDATE_MS = 250;
// Containers round a frame's time, so a frame is looked for this many seconds late.
const ROUNDING = 0.0006;

const media = HTMLMediaElement.prototype;
const nativeMedia = Object.getOwnPropertyDescriptors(media);
const players = new Map();
const announce = (element, ...names) => names.forEach((name) => later(() => element.dispatchEvent(new Event(name))));

const startPlaying = (element) => {
  const player = playerOf(element);
  if (hasEnded(element)) player.time = 0;
  if (!player.playing) announce(element, "play", "playing");
  player.playing = true;
  markDirty();
};
const hasEnded = (element) => !element.loop && playerOf(element).time >= element.duration;

const playerOf = (element) => {
  if (players.has(element)) return players.get(element);
  const player = { playing: false, time: 0, shown: null, sought: null, hasAutoplayed: false, awaited: null };
  players.set(element, player);
  const hide = (event) => {
    if (!event.isTrusted || element.srcObject) return;
    event.stopImmediatePropagation();
    if (event.type === "seeked") player.sought?.();
    // The browser's own controls, or autoplay, have started it.
    if (event.type === "play" && !nativeMedia.paused.get.call(element)) {
      nativeMedia.pause.value.call(element);
      player.shown = null;
      if (!element.autoplay || player.hasAutoplayed) startPlaying(element);
    }
  };
  for (const name of ["play", "playing", "waiting", "pause", "seeking", "seeked", "timeupdate", "ended"]) {
    element.addEventListener(name, hide, true);
  }
  element.addEventListener("emptied", () => Object.assign(player, { time: 0, shown: null, hasAutoplayed: false }), true);
  return player;
};
addEventListener("loadstart", ({ target }) => target instanceof HTMLMediaElement && playerOf(target), true);

// A live stream has no other time to move to, so it is left to the browser.
const onClock = (name, part, ours) =>
  function (...args) {
    return this.srcObject ? nativeMedia[name][part].apply(this, args) : ours(this, playerOf(this), ...args);
  };
media.play = onClock("play", "value", async (element) => {
  // This is what starts one loading that was told not to preload.
  nativeMedia.play.value.call(element).catch(() => {});
  nativeMedia.pause.value.call(element);
  startPlaying(element);
});
media.pause = onClock("pause", "value", (element, player) => {
  if (player.playing) announce(element, "timeupdate", "pause");
  Object.assign(player, { playing: false, hasAutoplayed: true });
});
define(media, "paused", onClock("paused", "get", (element, player) => !player.playing));
define(media, "ended", onClock("ended", "get", hasEnded));
define(media, "seeking", () => false);
define(
  media,
  "currentTime",
  onClock("currentTime", "get", (element, player) => player.time),
  onClock("currentTime", "set", (element, player, time) => {
    player.time = Math.min(Math.max(+time || 0, 0), element.duration || Infinity);
    announce(element, "seeking", "timeupdate", "seeked");
  }),
);
HTMLVideoElement.prototype.requestVideoFrameCallback = function (callback) {
  const check = (time) => {
    const { videoWidth: width, videoHeight: height, currentTime: mediaTime } = this;
    if (this.paused && mediaTime === playerOf(this).called) return void frames.set(id, { callback: check, askedAt: time });
    playerOf(this).called = mediaTime;
    callback(time, { width, height, mediaTime, presentationTime: time, expectedDisplayTime: time });
  };
  const id = nextFrame(check);
  return id;
};
HTMLVideoElement.prototype.cancelVideoFrameCallback = cancelAnimationFrame;

const movePlayers = (elapsed) => {
  for (const [element, player] of players) {
    if (!player.playing || !element.duration) continue;
    player.time += (elapsed / 1000) * element.playbackRate;
    markDirty();
    if (player.time >= element.duration - 1e-6 && element.loop) {
      player.time = Math.max(player.time - element.duration, 0);
    } else if (player.time >= element.duration - 1e-6) {
      Object.assign(player, { time: element.duration, playing: false });
      announce(element, "timeupdate", "pause", "ended");
    } else if (Math.floor(now / TIME_UPDATE_MS) > Math.floor((now - elapsed) / TIME_UPDATE_MS)) {
      announce(element, "timeupdate");
    }
  }
};

const loadPlayers = () => {
  everywhere("video, audio").forEach(playerOf);
  for (const [element, player] of players) {
    if (element.srcObject || element.duration === Infinity) unclocked.add(tagOf(element));
    if (element.srcObject) continue;
    if (element.autoplay && !player.hasAutoplayed) {
      player.hasAutoplayed = true;
      startPlaying(element);
    }
    const isWanted = player.playing || element.preload !== "none";
    const isLoading = () =>
      element.readyState < element.HAVE_CURRENT_DATA && !element.error && element.networkState !== element.NETWORK_NO_SOURCE;
    if (isWanted && element.currentSrc && isLoading() && player.awaited !== element.currentSrc) {
      player.awaited = element.currentSrc;
      const poll = (resolve) => (isLoading() && loading.size ? real.setTimeout(poll, 2, resolve) : resolve());
      waitFor(new Promise((resolve) => real.setTimeout(poll, 0, resolve)), tagOf(element));
    }
  }
};

const showPlayers = async () => {
  for (const [element, player] of players) {
    const isPoster = element.poster && !player.playing && !player.time;
    if (!element.videoWidth || element.srcObject || isPoster || player.shown === player.time) continue;
    if (!element.seekable.length || !element.seekable.end(element.seekable.length - 1)) {
      unclocked.add(`${tagOf(element)}, whose server does not let it seek`);
      continue;
    }
    player.shown = player.time;
    waitFor(new Promise((resolve) => (player.sought = resolve)), tagOf(element));
    nativeMedia.currentTime.set.call(element, player.time + ROUNDING);
  }
  await Promise.all(loading);
};
