// Finds where elements are, and follows where they go.

// Where the page in a frame begins, in the page around it.
const cornerOf = (frame) => {
  const { left, top } = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  return [left + frame.clientLeft + parseFloat(paddingLeft), top + frame.clientTop + parseFloat(paddingTop)];
};
const edgesOf = (element, { left, top, right, bottom, width, height } = element.getBoundingClientRect()) => {
  let edges = [left, top, right, bottom];
  for (let view = element.ownerDocument.defaultView; view !== window; view = view.parent) {
    const corner = cornerOf(view.frameElement);
    edges = edges.map((edge, side) => edge + corner[side % 2]);
  }
  return width && height ? edges : null;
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

// The element that --selector captures. Unless `margin` is null, it is scrolled into view when it appears.
let subject = null;
const follow = (selector, margin) => {
  subject = { selector, margin, hasMatched: false, size: null, edges: null };
  followSubject();
};
const reveal = (element, margin) => {
  const [left, top, right, bottom] = edgesOf(element);
  // One that is sliding in from the side will arrive by itself.
  const isAside = (left < 0 || right > innerWidth) && !element.getAnimations().length;
  if (!isAside && top >= Math.min(margin, top + scrollY) && bottom <= innerHeight - margin) return;
  nativeScrollIntoView.call(element, { block: "center", inline: "nearest", behavior: "instant" });
  scrolled = true;
  markDirty();
};
const followSubject = () => {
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
