// Finds elements by their selectors, and follows where they go.

// It is the user's selector that is at fault, and not the page.
class BadSelector {
  constructor(selector, problem) {
    this.message = `'${selector}' ${problem}`;
  }
}

const matches = (selector) => {
  try {
    return [...document.querySelectorAll(selector)];
  } catch {
    throw new BadSelector(selector, "is not a CSS selector");
  }
};
const edgesOf = (element) => {
  const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
  return width && height ? [left, top, right, bottom] : null;
};
const shownElement = (selector) => {
  const [element] = matches(selector);
  if (!element?.getClientRects().length) throw new BadSelector(selector, element ? "is not shown" : "matches nothing");
  return element;
};
const edgesAt = (selector) => {
  const edges = edgesOf(shownElement(selector));
  if (!edges) throw new BadSelector(selector, "is not shown");
  return edges;
};
const shows = (selector) =>
  matches(selector).some((element) => edgesOf(element) && element.checkVisibility({ visibilityProperty: true, opacityProperty: true }));

const followed = [];
// A `subject` is what is captured: the first match alone. It may be scrolled into view.
const follow = (selector, subject, reveal) => {
  matches(selector);
  followed.push({ selector, subject, reveal, matched: false, boxes: new Map(), size: null });
  followAll();
};
const reveal = (element, margin) => {
  const [left, top, right, bottom] = edgesOf(element);
  // One that is sliding in from the side will arrive by itself.
  const isAside = (left < 0 || right > innerWidth) && !element.getAnimations().length;
  if (!isAside && top >= Math.min(margin, top + scrollY) && bottom <= innerHeight - margin) return;
  nativeScrollIntoView.call(element, { block: "center", inline: "nearest", behavior: "instant" });
  scrolled = true;
  stir();
};
const followAll = () => {
  for (const each of followed) {
    const elements = matches(each.selector).slice(0, each.subject ? 1 : undefined);
    each.matched ||= elements.length > 0;
    for (const element of elements.filter(edgesOf)) {
      if (each.reveal !== null && !each.size) reveal(element, each.reveal);
      const key = each.subject ? null : element;
      const edges = edgesOf(element);
      const before = each.boxes.get(key) ?? edges;
      each.size = [edges[2] - edges[0], edges[3] - edges[1]];
      const isInView = edges[2] > 0 && edges[3] > 0 && edges[0] < innerWidth && edges[1] < innerHeight;
      if (isInView) each.boxes.set(key, edges.map((edge, side) => (side < 2 ? Math.min : Math.max)(edge, before[side])));
    }
  }
};
const followedBoxes = () => followed.map(({ matched, boxes, size }) => [matched, size, [...boxes.values()]]);
