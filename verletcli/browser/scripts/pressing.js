// Tells whether a press reaches the element that a script aimed it at.

const CONTROLS = "a, button, label, summary, [role], [onclick], [tabindex]";

// With frames, whose elements are outside the tree of the page around them.
const outerElementsOf = (element) =>
  element ? [element, ...outerElementsOf(parentOf(element) ?? element.ownerDocument.defaultView?.frameElement)] : [];

const innermostAt = (x, y) => {
  const found = elementAt(x, y);
  const inner = found.contentDocument?.defaultView.__verletcli;
  if (!inner) return found;
  const [left, top] = cornerOf(found);
  return inner.innermostAt(x - left, y - top);
};

// The name of what would get the press instead, or null.
const coverOf = (selector, x, y) => {
  const [target] = matches(selector);
  const edges = target && edgesOf(target);
  // If it has gone elsewhere since the pointer came, the press is only a press on a place.
  if (!edges || x < edges[0] || y < edges[1] || x > edges[2] || y > edges[3]) return null;
  const hit = innermostAt(x, y);
  const receivers = outerElementsOf(hit);
  if (receivers.some((receiver) => receiver === target || receiver.control === target)) return null;
  // An icon or a caption may hand its presses to the control that it is part of.
  const handsOn = getComputedStyle(target).pointerEvents === "none" && outerElementsOf(target).includes(hit);
  if (handsOn && (hit.closest(CONTROLS) || getComputedStyle(hit).cursor === "pointer")) return null;
  return nameOf(hit);
};

// A link that wraps has nothing in the middle of its box, so the aim is its longest line.
const aimAt = (selector) => {
  const element = shownElement(selector);
  const lines = [...element.getClientRects()].sort((a, b) => b.width - a.width);
  return lines.length > 1 ? edgesOf(element, lines[0]) ?? edgesAt(selector) : edgesAt(selector);
};
