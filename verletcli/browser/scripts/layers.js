// Makes the edges of composited layers repeat exactly.
//
// Chromium draws a layer into a recycled buffer, and does not clear the buffer if the layer is
// opaque. When the layer then lands between pixels, filtering reads one texel past its right and
// bottom edges, where an earlier layer has left its colours. So while a picture is taken, whatever
// may be such a layer gets a transparent shadow. It is then not opaque, and its buffer is cleared.

// The inset one keeps a scrolling box's background out of the layer that scrolls.
const MARGIN = { boxShadow: "0 0 0 1px #0000, inset 0 0 0 1px #0000" };
// Shapes in an SVG take no shadow.
const SHAPE_MARGIN = { outline: "1px solid #0000" };
const TRANSFORMS = ["transform", "translate", "rotate", "scale", "offsetPath"];

const isTransformed = (style) => TRANSFORMS.some((name) => style[name] !== "none");
const margins = [];
// An animation, unlike a style, starts no transition and is seen by no observer.
const addMargin = (element, pseudoElement) => {
  const options = { pseudoElement, fill: "forwards", composite: element.ownerSVGElement ? "replace" : "add" };
  margins.push(real.animate.call(element, element.ownerSVGElement ? SHAPE_MARGIN : MARGIN, options));
};

const addMargins = (isFrameTransformed = false) => {
  const [transformed, parts] = [new Set(), []];
  // Everything is read before anything is changed, so that styles are worked out only once.
  for (const element of everywhere("*")) {
    const style = getComputedStyle(element);
    if (style.display === "none") continue;
    const isCarried = isFrameTransformed || transformed.has(parentOf(element));
    if (isCarried || isTransformed(style)) transformed.add(element);
    if (element.ownerSVGElement) {
      // Only an animation or a hint gives a shape a layer of its own.
      const isLayer = style.willChange !== "auto" || element.getAnimations().length;
      if (transformed.has(element) && isLayer && style.outlineStyle === "none") parts.push([element, null]);
      continue;
    }
    if (transformed.has(element)) parts.push([element, null]);
    for (const pseudo of ["::before", "::after"]) {
      const pseudoStyle = getComputedStyle(element, pseudo);
      if (pseudoStyle.content !== "none" && (transformed.has(element) || isTransformed(pseudoStyle))) parts.push([element, pseudo]);
    }
  }
  for (const part of parts) addMargin(...part);
  for (const child of childFrames()) child.addMargins(transformed.has(child.frameElement));
};
const removeMargins = () => {
  for (const margin of margins.splice(0)) margin.cancel();
  for (const child of childFrames()) child.removeMargins();
};
