// The journal's notes on canvases. It hashes the calls that draw, since reading the pixels back
// would make the browser paint every step, and a WebGL canvas forgets them.

const numberBits = new Float64Array(1);
const numberWords = new Int32Array(numberBits.buffer);
// For each context, path, gradient and so on, a hash of every call that it has had.
const callHistories = new WeakMap();
const contexts = new WeakMap();
// For each context, a hash of the calls in the step under way.
const stepCalls = new Map();

const mixBytes = (hash, { buffer, byteOffset, byteLength }) => {
  const isAligned = byteOffset % 4 === 0 && byteLength % 4 === 0;
  const words = isAligned ? new Int32Array(buffer, byteOffset, byteLength / 4) : new Uint8Array(buffer, byteOffset, byteLength);
  for (let at = 0; at < words.length; at++) hash = mix(hash, words[at]);
  return hash;
};
const mixArgument = (hash, value) => {
  if (typeof value === "number") {
    numberBits[0] = value;
    return mix(mix(hash, numberWords[0]), numberWords[1]);
  }
  if (typeof value !== "object" || value === null || value instanceof DOMMatrixReadOnly) return mixText(hash, String(value));
  if (ArrayBuffer.isView(value)) return mixBytes(hash, value);
  if (value instanceof ArrayBuffer) return mixBytes(hash, new Uint8Array(value));
  if (value instanceof ImageData) return mixBytes(hash, value.data);
  if (Array.isArray(value)) return value.reduce(mixArgument, hash);
  if (value instanceof HTMLImageElement) return mix(hash, textHash(value.currentSrc));
  return mix(hash, callHistories.get(contexts.get(value) ?? value) ?? 0);
};

// WebGL 2 takes an array with an offset and perhaps a length, and compiled programs pass their whole
// memory that way. Only the part in use is worth hashing.
const LARGE_ARRAY = 1 << 18;
const partInUse = (value, place, args) => {
  if (!ArrayBuffer.isView(value) || !(value.length > LARGE_ARRAY)) return value;
  const rest = args.slice(place + 1);
  // A lone number may be a usage rather than an offset, but then the array is all in use.
  if (rest.length === 1 && place > 1) return value.subarray(rest[0], rest[0] + LARGE_ARRAY);
  const [offset, length] = rest.slice(-2);
  return rest.length > 1 ? value.subarray(offset, offset + (length || LARGE_ARRAY)) : value;
};

const logCall = (owner, nameHash, args, result) => {
  const hash = args.map(partInUse).reduce(mixArgument, nameHash);
  callHistories.set(owner, mix(callHistories.get(owner) ?? 1, hash));
  if (owner.canvas) stepCalls.set(owner, mix(stepCalls.get(owner) ?? 1, hash));
  // A gradient or a pattern starts from the call that made it.
  if (typeof result === "object" && result !== null) callHistories.set(result, hash);
};
const logCallsOf = ({ prototype }) => {
  for (const [name, { value, get, set }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    const nameHash = mixText(1, name);
    const logged = (original) =>
      function (...args) {
        const result = original.apply(this, args);
        logCall(this, nameHash, args, result);
        return result;
      };
    if (set) define(prototype, name, get, logged(set));
    else if (typeof value === "function" && !/^(constructor|get|is|measure)/.test(name)) prototype[name] = logged(value);
  }
};
[
  ...[CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D, ImageBitmapRenderingContext],
  ...[WebGLRenderingContext, WebGL2RenderingContext, Path2D, CanvasGradient, CanvasPattern],
].forEach(logCallsOf);

window.Path2D = new Proxy(Path2D, {
  construct(target, args, kind) {
    const path = Reflect.construct(target, args, kind);
    logCall(path, 1, args);
    return path;
  },
});
for (const { prototype } of [HTMLCanvasElement, OffscreenCanvas]) {
  wrap(prototype, "getContext", function (context) {
    if (context) contexts.set(this, context);
    return context;
  });
}

const noteCanvases = () => {
  for (const [context, hash] of stepCalls) {
    const canvas = offscreen.get(context.canvas) ?? context.canvas;
    // A canvas that is drawn alike in every step is not moving.
    if (isNewValue(context, "calls", hash)) noteChange(canvas instanceof Element ? canvas : document, "drawn", hash);
  }
  stepCalls.clear();
};
