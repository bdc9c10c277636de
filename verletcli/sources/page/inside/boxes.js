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

// A mask hides an element and its shadow, but leaves its layout and its events as they are.
const unmatched = new Set();
const hide = (selector) => {
  if (!matches(selector).length) unmatched.add(selector);
  const number = ourSheet.insertRule("x { mask: linear-gradient(#0000 0 0) !important }");
  ourSheet.cssRules[number].selectorText = selector;
};
const neverMatched = () => [...unmatched];

// What --selector captures. Unless `margin` is null, it is scrolled into view when it appears.
let subject = null;
const follow = (selector, margin) => {
  subject = { selector, margin, hasMatched: false, size: null, edges: null };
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
  for (const selector of unmatched) if (matches(selector).length) unmatched.delete(selector);
  const [element] = subject ? matches(subject.selector) : [];
  if (element) subject.hasMatched = true;
  if (!element || !edgesOf(element)) return;
  if (subject.margin !== null && !subject.size) reveal(element, subject.margin);
  const edges = edgesOf(element);
  subject.size = [edges[2] - edges[0], edges[3] - edges[1]];
  const isInView = edges[2] > 0 && edges[3] > 0 && edges[0] < innerWidth && edges[1] < innerHeight;
  if (isInView) subject.edges = edges.map((edge, side) => (side < 2 ? Math.min : Math.max)(edge, (subject.edges ?? edges)[side]));
};
const followed = () => subject;
