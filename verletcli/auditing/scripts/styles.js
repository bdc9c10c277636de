// Reads how an element looks, in parts that tell motion from other changes.

const sides = (name) => ["top", "right", "bottom", "left"].map((side) => name + side);
// These show in where an element's box or its contents are. If neither moves, nothing has.
const PLACING = [
  ...["transform", "translate", "rotate", "scale", "offset-distance", "offset-path", "zoom"],
  ...[...sides(""), ...sides("margin-"), ...sides("padding-")],
  ...["width", "height", "min-width", "min-height", "max-width", "max-height"],
  ...["flex-basis", "flex-grow", "grid-template-rows", "grid-template-columns"],
  ...[...sides("border-").map((side) => `${side}-width`), "line-height", "word-spacing"],
];
const WITHIN = [
  ...["background-position", "background-size", "object-position", "mask-position", "mask-size"],
  ...["clip-path", "stroke-dashoffset", "stroke-dasharray", "d", "perspective-origin"],
  ...["font-size", "letter-spacing", "text-indent", "column-gap", "row-gap", "border-top-left-radius"],
];
// These mix colours with geometry.
const MIXED = ["background-image", "mask-image", "box-shadow", "text-shadow", "outline-width", "content"];
const COLOURING = ["opacity", "visibility", "display", "color", "background-color", "border-color", "outline-color", "filter", "backdrop-filter", "fill", "stroke", "fill-opacity", "stroke-opacity", "stop-color"];
const COLOUR = /(rgba?|hsla?|oklab|oklch|lab|lch|color)\([^)]*\)/g;

const geometryOf = (shape) => {
  const [own, outer] = [shape.getCTM(), shape.parentNode.getCTM?.()];
  const { a, b, c, d, e, f } = own && outer && outer.a * outer.d !== outer.b * outer.c ? outer.inverse().multiply(own) : {};
  // A group's extent follows its children, which are watched for themselves.
  const { x, y, width, height } = shape instanceof SVGGeometryElement || !shape.firstElementChild ? shape.getBBox() : {};
  return [a, b, c, d, e, f, x, y, width, height].map((number) => Math.round(number * 1000)).join() + shape.getAttribute("points");
};
// Where its text and children are within its box.
const contentsOf = (element) => {
  const range = new Range();
  range.selectNodeContents(element);
  const [inner, outer] = [range.getBoundingClientRect(), element.getBoundingClientRect()];
  return inner.width && inner.height ? [inner.left - outer.left, inner.top - outer.top] : null;
};
const styleSummaryOf = (element, pseudo) => {
  // Unlike getComputedStyle, the map leaves "auto" as it is, whatever layout makes of it.
  const style = pseudo ? getComputedStyle(element, pseudo) : element.computedStyleMap();
  const read = (names) => names.map((name) => (pseudo ? style.getPropertyValue(name) : style.getAll(name))).join("|");
  const [mixed, isShape] = [read(MIXED), !pseudo && element.ownerSVGElement && element.getBBox];
  const filters = read(["filter", "backdrop-filter"]).replace(COLOUR, "");
  return {
    placing: read(PLACING),
    contents: pseudo ? null : contentsOf(element),
    blur: `${filters.match(/blur\([^)]*\)/g)}`,
    within: read(WITHIN) + (isShape ? geometryOf(element) : element.getAttribute("viewBox")),
    mixed: mixed.replace(COLOUR, "") + filters.match(/drop-shadow\([^)]*\)/g),
    colouring: read(COLOURING) + mixed,
  };
};

replace(HTMLCanvasElement.prototype, "getContext", (original, kind, options) =>
  original(kind, /webgl/.test(kind) ? { ...options, preserveDrawingBuffer: true } : options),
);
const CANVAS_SAMPLE = 256;
let sampler = null;
const hashOf = (canvas) => {
  sampler ??= new OffscreenCanvas(CANVAS_SAMPLE, CANVAS_SAMPLE).getContext("2d", { willReadFrequently: true });
  try {
    sampler.clearRect(0, 0, CANVAS_SAMPLE, CANVAS_SAMPLE);
    sampler.drawImage(canvas, 0, 0, CANVAS_SAMPLE, CANVAS_SAMPLE);
    const pixels = new Int32Array(sampler.getImageData(0, 0, CANVAS_SAMPLE, CANVAS_SAMPLE).data.buffer);
    return pixels.reduce((hash, pixel) => (Math.imul(hash, 31) + pixel + (hash >>> 15)) | 0, 0);
  } catch {
    // One that is empty, or holds another origin's picture, is left to the screenshots.
    return (sampler = null);
  }
};
