// Tells whether an element puts anything on the screen. An empty box may move unseen.

const SELF_PAINTING = "img, video, canvas, iframe, embed, object, input, textarea, select, progress, meter, audio";

const isClear = (colour) => /^rgba\(.*, 0\)$|\/ 0\)$/.test(colour);
const hasLine = (style, line) =>
  style.getPropertyValue(`${line}-style`) !== "none" &&
  parseFloat(style.getPropertyValue(`${line}-width`)) > 0 &&
  !isClear(style.getPropertyValue(`${line}-color`));
const paintsBox = (style) =>
  !isClear(style.backgroundColor) ||
  [style.backgroundImage, style.boxShadow, style.borderImageSource, style.backdropFilter].some((value) => value !== "none") ||
  [...sides("border-"), "outline"].some((line) => hasLine(style, line)) ||
  (style.display.includes("list-item") && (style.listStyleType !== "none" || style.listStyleImage !== "none")) ||
  // A filter from an SVG can paint by itself.
  style.filter.includes("url(");
const paintsText = (style) =>
  !isClear(style.webkitTextFillColor) || style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth) > 0;

const paintsPseudo = (element, pseudo) => {
  if (!/^::(before|after)$/.test(pseudo)) return true;
  const style = getComputedStyle(element, pseudo);
  if (style.content === "none" || style.display === "none") return false;
  return paintsBox(style) || style.content.includes("(") || (!/^"\s*"$/.test(style.content) && paintsText(style));
};
const shownChildrenOf = (element) => {
  const assigned = element.assignedNodes?.() ?? [];
  return assigned.length ? assigned : [...(shadowRootOf(element) ?? element).childNodes];
};

// Whether an element, or anything inside it, paints.
const paints = (element, pseudo) => {
  if (pseudo) return paintsPseudo(element, pseudo);
  const style = getComputedStyle(element);
  if (element.ownerSVGElement) {
    // The parts of a gradient, a mask or a clip show in whatever uses them.
    const isShape = element instanceof SVGGeometryElement && !element.closest("clipPath");
    return !isShape || [style.fill, style.stroke, style.markerStart, style.markerMid, style.markerEnd].some((paint) => paint !== "none" && !isClear(paint));
  }
  if (style.display === "none") return false;
  const isVisible = style.visibility === "visible";
  if (isVisible && (paintsBox(style) || element.matches(SELF_PAINTING))) return true;
  if (["::before", "::after"].some((part) => paintsPseudo(element, part))) return true;
  return shownChildrenOf(element).some((child) =>
    child instanceof Element ? paints(child, "") : isVisible && child instanceof Text && child.data.trim() && paintsText(style),
  );
};
