// Notes what changes in each step, and whether that is motion. It shares the page clock's scope.
// An element moves if its own style or geometry says so. One that is only pushed along by its
// neighbours, carried by its parent or scrolled has not.

const MOST_CHANGES_A_STEP = 200;
// In pixels. Layout works in 64ths.
const LEAST_SHIFT = 0.02;

const restyled = new Set();
const contentChanged = new Set();
const isContent = (node) => (node instanceof Element ? !node.matches("script, style, link, meta, template") : node instanceof Text && node.data.trim());
mutationListeners.push((records) => {
  for (const { type, target, attributeName, addedNodes, removedNodes } of records) {
    if (type === "childList" && ![...addedNodes, ...removedNodes].some(isContent)) continue;
    const element = type === "characterData" ? target.parentElement : target;
    if (element instanceof Element) (type !== "attributes" || /^(src|srcset|href)$/.test(attributeName) ? contentChanged : restyled).add(element);
  }
});
// The boxes that the page has scrolled, and whether it asked for that to be smooth.
const selfScrolled = new Map();
scrollListeners.push((box, behaviour) =>
  selfScrolled.set(box, behaviour === "smooth" || (behaviour !== "instant" && getComputedStyle(box).scrollBehavior === "smooth")),
);
addEventListener("hashchange", () => noteScroll(window));
// The browser repaints a field that is typed in, with no change that a script could see.
const editedFields = new Set();
for (const name of ["input", "focusin", "focusout"]) addEventListener(name, (event) => editedFields.add(event.composedPath()[0]), true);
// What follows a pointer does not move by itself.
let followsPointer = false;
for (const name of ["pointermove", "pointerup"]) addEventListener(name, ({ isTrusted }) => (followsPointer ||= isTrusted), true);

// For each element, what was known of it in the step before.
const elementStates = new WeakMap();
const stateOf = (element) => elementStates.get(element) ?? elementStates.set(element, { styles: {}, painted: {}, streaks: {} }).get(element);
const watch = {
  ...{ ignored: [], pauseAbove: Infinity, pausesForStills: false, sustained: 0 },
  ...{ changes: [], steps: 0, dirtyCount: -1, wasDirty: false, scroller: null, offset: [0, 0] },
};

// The four edges of a box round an element and all that hangs out of it.
const extentOf = (element, pseudo) =>
  [element, ...element.querySelectorAll("*")]
    .flatMap((part) => [elementStates.get(part)?.edges, elementStates.get(part)?.earlier])
    .concat(/^::(before|after)$/.test(pseudo) ? [edgesOfPseudo(element, pseudo)] : [])
    .filter((edges) => edges && edges[2] > edges[0] && edges[3] > edges[1])
    .reduce((all, edges) => all?.map((edge, side) => (side < 2 ? Math.min : Math.max)(edge, edges[side])) ?? edges, null);
// What is left of a box inside the ancestors that clip it and cannot be scrolled.
const clipped = (element, edges) => {
  let { position } = getComputedStyle(element);
  for (const outer of ancestorsOf(parentOf(element)).slice(0, -2)) {
    const style = getComputedStyle(outer);
    if (!edges || position === "fixed") break;
    if (position === "absolute" && style.position === "static" && style.transform === "none") continue;
    ({ position } = style);
    const box = elementStates.get(outer)?.edges;
    const isEmpty = box && (box[2] <= box[0] || box[3] <= box[1]);
    if (!box || style.display === "inline" || !(isEmpty ? style.overflow !== "visible" : /^(hidden|clip)$/.test(style.overflow))) continue;
    edges = edges.map((edge, side) => (side < 2 ? Math.max : Math.min)(edge, box[side]));
    if (edges[2] <= edges[0] || edges[3] <= edges[1]) return null;
  }
  return edges;
};
const areaInView = ([left, top, right, bottom]) =>
  Math.max(Math.min(right, innerWidth) - Math.max(left, 0), 0) * Math.max(Math.min(bottom, innerHeight) - Math.max(top, 0), 0);

const animatedParts = () => {
  const parts = new Map(everywhere("animate, animateMotion, animateTransform, set").map(({ targetElement }) => [targetElement, new Set([""])]));
  for (const { effect } of [...roots].flatMap((root) => root.getAnimations())) {
    if (effect?.target) parts.set(effect.target, (parts.get(effect.target) ?? new Set()).add(effect.pseudoElement ?? ""));
  }
  return parts;
};

const kindOfChange = (element, pseudo, isDisplaced, isScrolling) => {
  const { styles } = stateOf(element);
  const [before, now] = [styles[pseudo], (styles[pseudo] = styleSummaryOf(element, pseudo))];
  if (!before) return "unknown";
  // Perspective makes a distant layer scroll more slowly, with no change to its style.
  const isParallax = isScrolling && /translateZ|translate3d|matrix3d/.test(now.placing.split("|")[0]) && getComputedStyle(element).transform.startsWith("matrix3d");
  const contentsSlid = before.contents && now.contents?.some((at, axis) => Math.abs(at - before.contents[axis]) > LEAST_SHIFT);
  if (now.within !== before.within || ((isDisplaced || pseudo || contentsSlid) && (now.placing !== before.placing || isParallax))) return "moves";
  if (now.blur !== before.blur) return "blurs";
  if (now.mixed !== before.mixed) return "redrawn";
  return now.colouring !== before.colouring ? "fades" : null;
};
// The step in which something stops painting still changes the picture.
const paintsOrPainted = (element, pseudo) => {
  const { painted } = stateOf(element);
  const before = painted[pseudo];
  painted[pseudo] = paints(element, pseudo);
  return painted[pseudo] || before;
};

const watchStep = (time) => {
  watch.steps++;
  if (watch.dirtyCount === dirtyCount) return false;
  Object.assign(watch, { dirtyCount, wasDirty: true });
  const scroller = mainScroller();
  const offset = offsetOf(scroller);
  const shift = offset.map((now, axis) => (scroller === watch.scroller ? watch.offset[axis] - now : 0));
  const isScrolling = shift.some(Boolean) && !selfScrolled.has(scroller);
  Object.assign(watch, { scroller, offset });

  const [animated, found, carried] = [animatedParts(), [], new Set()];
  for (const element of everywhere("html, svg:root, body, body *, :host *, svg:root *")) {
    const state = stateOf(element);
    const { left, top, right, bottom } = element.getBoundingClientRect();
    // A level or upright line has no area until its stroke is counted.
    const stroke = element instanceof SVGGeometryElement && right + bottom > left + top ? 1 : 0;
    const [before, edges] = [state.edges, [left - stroke, top - stroke, right + stroke, bottom + stroke]];
    const isOffBy = (by) => edges.some((edge, side) => Math.abs(edge - before[side] - by[side % 2]) > LEAST_SHIFT);
    const isDisplaced = Boolean(before) && isOffBy([0, 0]) && isOffBy(shift);
    // Its last place has scrolled too, unless it is fixed. The nearer of the two is the true one.
    const scrolled = isDisplaced && before.map((edge, side) => edge + shift[side % 2]);
    const distanceTo = (place) => place.reduce((sum, edge, side) => sum + Math.abs(edge - edges[side]), 0);
    Object.assign(state, { edges, earlier: isDisplaced ? (distanceTo(scrolled) < distanceTo(before) ? scrolled : before) : null });
    if (carried.has(parentOf(element))) {
      carried.add(element);
      continue;
    }
    const parts = new Set(animated.get(element));
    // An animation that has just ended is no longer listed.
    if (isDisplaced || restyled.has(element) || state.wasAnimated) parts.add("");
    state.wasAnimated = animated.has(element);
    for (const pseudo of parts) {
      const kind = kindOfChange(element, pseudo, isDisplaced, isScrolling);
      if (!kind || !paintsOrPainted(element, pseudo)) continue;
      found.push({ element, pseudo, kind });
      if (kind === "moves" && !pseudo && isDisplaced && state.isCarrier) carried.add(element);
      state.isCarrier ||= kind === "moves";
    }
    if (editedFields.has(element)) found.push({ element, kind: "unknown" });
    if (contentChanged.has(element)) found.push({ element, kind: "replaced" });
    const isCanvas = element instanceof HTMLCanvasElement && areaInView(edges);
    const frame = isCanvas ? hashOf(element) : players.get(element)?.time;
    if ((frame ?? null) !== null) {
      if (frame !== (state.frame ?? frame)) found.push({ element, kind: "redrawn" });
      state.frame = frame;
    }
    if (selfScrolled.has(element)) {
      const hasScrolled = element === scroller ? shift.some(Boolean) : `${offsetOf(element)}` !== (state.offset ?? "0,0");
      state.offset = `${offsetOf(element)}`;
      if (hasScrolled) found.push({ element, kind: "moves", isSmooth: selfScrolled.get(element) });
    }
  }
  const wantsPause = noteChanges(found, time, isScrolling);
  for (const each of [restyled, contentChanged, editedFields, selfScrolled]) each.clear();
  followsPointer = false;
  return wantsPause;
};
stepListeners.push(watchStep, forgetLatestTimers);

// A selector with no ">>>" applies inside shadow trees and frames too.
const isIgnored = (element, pseudo) =>
  watch.ignored.some((selector) => {
    const part = selector.match(PSEUDO_ELEMENT)?.[0];
    if (part) return part === pseudo && matches(selector).includes(element);
    const isNamed = selector.includes(">>>") ? Set.prototype.has.bind(new Set(matches(selector))) : (outer) => outer.matches(selector);
    return outerElementsOf(element).some(isNamed);
  });
// How many steps in a row an element has now changed in that way.
const streakOf = (state, way) => {
  const { count = 0, step = -1 } = state.streaks[way] ?? {};
  state.streaks[way] = { count: step === watch.steps - 1 ? count + 1 : 1, step: watch.steps };
  return state.streaks[way].count;
};
const opacityOf = (element, pseudo) => {
  const { visibility, display, opacity } = getComputedStyle(element, pseudo);
  if (visibility !== "visible" || display === "none" || !(element.ownerSVGElement || element.checkVisibility())) return 0;
  return ancestorsOf(element).reduce((all, outer) => all * getComputedStyle(outer).opacity, pseudo ? +opacity : 1);
};
// No script can get a pseudo-element's box, so it is worked out from its style. One that is in the
// flow is taken to fill its owner.
const edgesOfPseudo = (element, pseudo) => {
  const style = getComputedStyle(element, pseudo);
  const sum = (...names) => names.reduce((all, name) => all + (parseFloat(style.getPropertyValue(name)) || 0), 0);
  let { x, y, width, height } = element.getBoundingClientRect();
  if (/absolute|fixed/.test(style.position)) {
    const isHolder = ({ position, transform }) => transform !== "none" || (position !== "static" && style.position !== "fixed");
    const holder = ancestorsOf(element).find((outer) => isHolder(getComputedStyle(outer)));
    ({ x, y } = holder?.getBoundingClientRect() ?? (style.position === "fixed" ? { x: 0, y: 0 } : { x: -scrollX, y: -scrollY }));
    [x, y] = [x + (holder?.clientLeft ?? 0) + sum("margin-left"), y + (holder?.clientTop ?? 0) + sum("margin-top")];
    const rim = (...ends) => (style.boxSizing === "border-box" ? 0 : sum(...ends.flatMap((end) => [`padding-${end}`, `border-${end}-width`])));
    [width, height] = [sum("width") + rim("left", "right"), sum("height") + rim("top", "bottom")];
  }
  if (style.position !== "static") [x, y] = [x + sum("left"), y + sum("top")];
  const [right = 0, down = 0] = style.translate.split(" ").map((length, axis) => (parseFloat(length) || 0) * (length.endsWith("%") ? [width, height][axis] / 100 : 1));
  const [across, tall = across] = style.scale.split(" ").map((factor) => (factor === "none" ? 1 : parseFloat(factor)));
  const matrix = new DOMMatrix().translate(right, down).rotate(parseFloat(style.rotate) || 0).scale(across, tall).multiply(new DOMMatrix(style.transform));
  const [pivotX, pivotY] = style.transformOrigin.split(" ").map((length, axis) => parseFloat(length) * (length.endsWith("%") ? [width, height][axis] / 100 : 1));
  const corners = [0, width].flatMap((u) => [0, height].map((v) => matrix.transformPoint({ x: u - pivotX, y: v - pivotY })));
  const [xs, ys] = [corners.map((corner) => x + pivotX + corner.x), corners.map((corner) => y + pivotY + corner.y)];
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
};
// This is how far outside its owner a pseudo-element may be, in case that box is wrong.
const reachOf = (element, pseudo) => {
  const style = getComputedStyle(element, pseudo);
  const { a, b, c, d, e, f } = new DOMMatrix(style.transform);
  const size = Math.hypot(parseFloat(style.width) || 0, parseFloat(style.height) || 0);
  const lengths = `${style.translate} ${style.left} ${style.top}`.split(" ").map((length) => (parseFloat(length) || 0) * (length.endsWith("%") ? size / 100 : 1));
  return size * Math.hypot(a, b, c, d) * (parseFloat(style.scale) || 1) + [e, f, ...lengths].reduce((sum, length) => sum + Math.abs(length), 0);
};

// Records the step's changes, and returns whether a picture should be taken now.
const noteChanges = (found, time, isScrolling) => {
  const viewport = [0, 0, innerWidth, innerHeight];
  const [x, y] = watch.offset;
  const [right, bottom] = roomOf(watch.scroller).map((room, axis) => room + viewport[axis + 2]);
  const corner = window.frameElement?.getBoundingClientRect() ?? { x: 0, y: 0 };
  let [area, isAnyNew] = [0, false];
  const shown = found.filter(({ element }) => element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) || element.ownerSVGElement || stateOf(element).wasShown);
  for (const { element, pseudo, kind, isSmooth } of shown.sort((a, b) => (b.kind === "moves") - (a.kind === "moves")).slice(0, MOST_CHANGES_A_STEP)) {
    const state = stateOf(element);
    state.wasShown = element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
    const fillsView = /^(html|body)$/.test(element.localName) || pseudo === "::backdrop";
    const edges = fillsView ? viewport : clipped(element, extentOf(element, pseudo) ?? (pseudo ? state.edges : null));
    // Nobody can scroll to what lies outside the page.
    if (!edges || edges[2] + x < 0 || edges[3] + y < 0 || edges[0] + x > right || edges[1] + y > bottom) continue;
    area += areaInView(edges);
    const isAllowed = top.__verletcli.isIgnored(element, pseudo);
    if (isAllowed) allowLatestTimers();
    // A brief motion could be over before the next picture that is due.
    const isNew = streakOf(state, pseudo + kind) <= watch.sustained && !isAllowed;
    isAnyNew ||= isNew;
    watch.changes.push({
      time,
      kind: isAllowed || (followsPointer && kind === "moves" && !isSmooth) ? "unknown" : kind,
      opacity: watch.pausesForStills ? opacityOf(element, pseudo) : 1,
      isNew,
      reach: pseudo && (isAllowed || kind === "moves") ? reachOf(element, pseudo) : 0,
      element: (state.name ??= nameOf(element)) + (pseudo ?? ""),
      edges: edges.map((edge, side) => edge + (side % 2 ? corner.y : corner.x)),
      offset: window === top ? watch.offset : null,
      isScrolling,
      isSmooth,
    });
  }
  return area > watch.pauseAbove || (isAnyNew && watch.pausesForStills);
};

Object.assign(calls, {
  isIgnored,
  startWatching(config) {
    config.ignored.forEach(matches);
    Object.assign(watch, config, { config });
  },
  // Whether anything may look different since the last call, and the changes that are known.
  takeChanges() {
    const children = childFrames().map((child) => (child.startWatching(watch.config), child.takeChanges()));
    const taken = [watch.wasDirty || children.some(([was]) => was), [...watch.changes, ...children.flatMap(([, changes]) => changes)]];
    Object.assign(watch, { wasDirty: false, changes: [] });
    return [...taken, watch.offset, watch.ignored.filter((selector) => matches(selector).length)];
  },
  scrollRoom: () => [...offsetOf(mainScroller()), roomOf(mainScroller())[1] * axesOf(mainScroller())[1]],
  // Boxes with much more in them than the scroll pass has seen, and whether their scrolling is locked.
  unscrolled() {
    const [page, main] = [document.scrollingElement, mainScroller()];
    const hasMore = (box) => roomOf(box)[1] > innerHeight / 2;
    const isLarge = (box) => box.clientWidth * box.clientHeight > (innerWidth * innerHeight) / 4;
    const isLocked = !axesOf(main)[1] && [page, document.body].some((box) => box && hasMore(box));
    const panes = everywhere("body *").filter((box) => box !== main && hasMore(box) && isLarge(box) && axesOf(box)[1]);
    return [...(isLocked ? [["the page", true]] : []), ...panes.map((box) => [nameOf(box), false])];
  },
  nameAt: (x, y) => nameOf(innermostAt(x, y)),
  isBlank: () => !paints(document.body ?? document.documentElement, ""),
  repeatingTimers,
});
