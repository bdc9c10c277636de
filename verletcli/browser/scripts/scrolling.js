// Scrolls as a wheel would. The browser's own wheel works on another thread, in real time.

// Scroll events are only sent in a real frame.
let scrolled = false;
// Is told of each element that the page scrolls, and whether it asked for that to be smooth.
const scrollListeners = [];
const noteScroll = (target, options) => {
  scrolled = true;
  markDirty();
  for (const listener of scrollListeners) listener(target instanceof Element ? target : mainScroller(), options?.behavior);
};
const { scrollTo: nativeScrollTo, scrollIntoView: nativeScrollIntoView } = Element.prototype;
for (const owner of [window, Element.prototype]) {
  for (const name of ["scroll", "scrollTo", "scrollBy", "scrollIntoView"].filter((name) => owner[name])) {
    wrap(owner, name, function (result, options) {
      return noteScroll(this, options), result;
    });
  }
}
wrap(HTMLElement.prototype, "focus", () => void (scrolled = true));
for (const name of ["scrollLeft", "scrollTop"]) {
  const { get, set } = Object.getOwnPropertyDescriptor(Element.prototype, name);
  define(Element.prototype, name, get, function (offset) {
    set.call(this, offset);
    noteScroll(this);
  });
}

const offsetOf = (box) => [box.scrollLeft, box.scrollTop];
const roomOf = (box) => [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight];
const place = (box, [left, top]) => nativeScrollTo.call(box, { left, top, behavior: "instant" });
const ancestorsOf = (element) => (element ? [element, ...ancestorsOf(parentOf(element))] : []);

// Along each axis, whether a person could scroll it.
const axesOf = (box) => {
  const isPage = box === document.scrollingElement;
  let style = getComputedStyle(isPage ? document.documentElement : box);
  if (isPage && style.overflow === "visible" && document.body) style = getComputedStyle(document.body);
  const allowed = isPage ? /auto|scroll|visible/ : /auto|scroll/;
  return [style.overflowX, style.overflowY].map((overflow, axis) => allowed.test(overflow) && roomOf(box)[axis] > 0);
};
const scrollersAt = (pointer) => {
  const page = document.scrollingElement ?? document.documentElement;
  const inner = ancestorsOf(elementAt(...(pointer ?? [innerWidth / 2, innerHeight / 2]))).filter((box) => box !== page);
  return (pointer ? [...inner, page] : [page, ...inner.reverse()]).filter((box) => axesOf(box).includes(true));
};
// Some pages keep the document still, and scroll a box that fills it.
const mainScroller = () => scrollersAt(null)[0] ?? document.documentElement;

// A scroll is placed from where it began, since snapping would swallow or multiply small moves.
let gesture = null;

const wheelBy = (distance, pointer) => {
  const [deltaX, deltaY] = distance.map((total, axis) => total - gesture.sent[axis]);
  gesture.sent = distance;
  const [clientX, clientY] = pointer ?? [innerWidth / 2, innerHeight / 2];
  const details = { deltaX, deltaY, clientX, clientY, bubbles: true, cancelable: true, composed: true };
  if (!(deltaX || deltaY) || !elementAt(clientX, clientY).dispatchEvent(new WheelEvent("wheel", details))) return;
  const canMove = (box) =>
    axesOf(box).some((free, axis) => {
      const offset = Math.abs(offsetOf(box)[axis]);
      return free && distance[axis] && (offset > 0 && offset < roomOf(box)[axis] - 1 ? true : !offset === distance[axis] > 0);
    });
  gesture.box ??= scrollersAt(pointer).find(canMove);
  if (!gesture.box) return;
  gesture.from ??= offsetOf(gesture.box);
  const axes = axesOf(gesture.box);
  place(gesture.box, gesture.from.map((offset, axis) => offset + distance[axis] * axes[axis]));
};

const scrollTowards = (target, share) => {
  const isPlace = Array.isArray(target);
  const boxes = isPlace ? [mainScroller()] : outerElementsOf(target).slice(1);
  gesture.starts ??= new Map();
  for (const box of boxes) if (!gesture.starts.has(box)) gesture.starts.set(box, offsetOf(box));
  // The browser knows where it ends, with margins, padding and snapping. That may change on the way.
  if (isPlace) place(boxes[0], target);
  else nativeScrollIntoView.call(target, { block: "start", behavior: "instant" });
  for (const box of boxes) {
    const [start, end] = [gesture.starts.get(box), offsetOf(box)];
    place(box, start.map((offset, axis) => offset + (end[axis] - offset) * share));
  }
};

// `target` is a distance if it is `relative`, and otherwise a place or a selector.
const scroll = (target, relative, share, begins, pointer) => {
  if (begins) gesture = { sent: [0, 0] };
  if (relative) wheelBy(target.map((distance) => distance * share), pointer);
  else scrollTowards(typeof target === "string" ? shownElement(target) : target, share);
  scrolled = true;
  markDirty();
};
