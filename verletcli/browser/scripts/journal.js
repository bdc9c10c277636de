// Keeps a journal of what changes in each step, as hashes. It shares the page clock's scope.
// It notes causes, such as an attribute or an animated value, and never lays anything out, so it
// is cheap and does not depend on fonts. Whether a change paints anything is left to pictures.

const mix = (hash, word) => {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
};
const mixText = (hash, text) => {
  for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return mix(hash, text.length);
};
// A local page is served from a new port in each run.
const textHash = (text) => mixText(1, text.replaceAll(location.host, ""));

// A name that is the same in every run, and survives most edits elsewhere in the page.
const places = new WeakMap();
const placeOf = (node) => {
  if (!(node instanceof Element)) return node?.host ? placeOf(node.host) : 1;
  if (!places.has(node)) {
    let twins = 0;
    for (let at = node; (at = at.previousElementSibling); ) twins += at.localName === node.localName;
    places.set(node, node.id ? mixText(1, `#${node.getAttribute("id")}`) : mixText(placeOf(node.parentNode), node.localName + twins));
  }
  return places.get(node);
};

const journal = { entries: [], dirtyCount: -1, ignored: [], hidden: new Set() };
// The step under way. A kind of change is an element and the way in which it changed.
let entry = { hash: 0, kinds: new Set() };

const isHidden = (node) => Boolean(node) && journal.hidden.size > 0 && (journal.hidden.has(node) || isHidden(parentOf(node)));
const noteChange = (node, way, valueHash) => {
  if (isHidden(node)) return;
  const kind = mixText(placeOf(node), way);
  entry.kinds.add(kind);
  // A sum, so that their order within a step does not count.
  entry.hash = (entry.hash + mix(kind, valueHash)) | 0;
};
const lastValues = new WeakMap();
const isNewValue = (owner, name, value) => {
  const last = lastValues.get(owner) ?? lastValues.set(owner, new Map()).get(owner);
  const isNew = value !== (last.get(name) ?? "");
  last.set(name, value);
  return isNew;
};
const noteValue = (node, name, value, way = name) => {
  if (isNewValue(node, name, value)) noteChange(node, way, textHash(value));
};
// Values that differ only in their numbers are stages of one movement.
const withoutNumbers = (text) => text.replace(/-?[\d.]+(e-?\d+)?/g, "");

// The document

const changedAttributes = new Map();
const changedContent = new Set();
mutationListeners.push((records) => {
  if (!journal.entries.length) return;
  for (const { type, target, attributeName, addedNodes, removedNodes } of records) {
    if (type === "attributes") {
      changedAttributes.set(target, (changedAttributes.get(target) ?? new Set()).add(attributeName));
      continue;
    }
    const parent = type === "characterData" ? target.parentNode : target;
    if (parent) changedContent.add(parent);
    for (const [way, nodes] of [["gains", addedNodes], ["loses", removedNodes]]) {
      for (const node of nodes) {
        if (node instanceof Element) noteChange(parent, `${way} ${node.localName}.${node.getAttribute("class")}`, textHash(node.outerHTML));
      }
    }
  }
});
const noteMutations = () => {
  for (const [element, names] of changedAttributes) {
    for (const name of names) {
      const value = `=${element.getAttribute(name)}`;
      const isName = /^(class|src|srcset|href|data-.*)$/.test(name);
      noteValue(element, name, value, name + (isName ? textHash(value) : withoutNumbers(value)));
    }
  }
  for (const parent of changedContent) {
    noteValue(parent, "content", `=${[...parent.childNodes].map((child) => child.data ?? child.localName)}`);
  }
  changedAttributes.clear();
  changedContent.clear();
};

// Style sheets, which a script can change with no mutation

const handledRules = new Set();
for (const rule of [CSSStyleRule, CSSKeyframeRule]) {
  for (const name of ["style", "styleMap"]) {
    const { get, set } = Object.getOwnPropertyDescriptor(rule.prototype, name) ?? {};
    if (!get) continue;
    const handled = (access) =>
      function (...args) {
        handledRules.add(this);
        return access.apply(this, args);
      };
    define(rule.prototype, name, handled(get), set && handled(set));
  }
}
for (const name of ["insertRule", "deleteRule", "addRule", "removeRule", "replace", "replaceSync"]) {
  wrap(CSSStyleSheet.prototype, name, function (result, ...args) {
    if (this !== ourSheet) noteChange(document, name + withoutNumbers(`${args}`), textHash(`${args}`));
    return result;
  });
}
const sheetsOf = (root) => [...root.styleSheets, ...root.adoptedStyleSheets].filter((sheet) => sheet !== ourSheet);
const rulesOf = (sheet) => {
  try {
    return [...sheet.cssRules].flatMap((rule) => (rule.styleSheet ? rulesOf(rule.styleSheet) : [rule]));
  } catch {
    return []; // Another origin's sheet cannot be read.
  }
};
const noteSheets = () => {
  for (const rule of handledRules) {
    if (isNewValue(rule, "text", rule.cssText)) noteChange(document, withoutNumbers(rule.cssText), textHash(rule.cssText));
  }
  for (const root of roots) noteValue(root, "sheets", `${sheetsOf(root).map((sheet) => sheet.disabled)}`);
};

// Animations

const NOT_PROPERTIES = ["offset", "computedOffset", "easing", "composite"];
const keyframesNamed = (name, rules) =>
  rules.flatMap((rule) => {
    if (rule instanceof CSSKeyframesRule) return rule.name === name ? [...rule.cssRules] : [];
    return rule instanceof CSSGroupingRule ? keyframesNamed(name, [...rule.cssRules]) : [];
  });
const customProperties = new Map();
// A CSS animation's keyframes come without their custom properties, so the sheets are asked.
const customPropertiesOf = ({ animationName }) => {
  if (animationName && !customProperties.has(animationName)) {
    const keyframes = keyframesNamed(animationName, [...roots].flatMap(sheetsOf).flatMap(rulesOf));
    customProperties.set(animationName, keyframes.flatMap(({ cssText }) => cssText.match(/--[\w-]+(?=:)/g) ?? []));
  }
  return customProperties.get(animationName) ?? [];
};
const animatedProperties = new WeakMap();
wrap(KeyframeEffect.prototype, "setKeyframes", function () {
  animatedProperties.delete(this);
});
const propertiesOf = (animation) => {
  const { effect } = animation;
  if (!animatedProperties.has(effect)) {
    const names = [...effect.getKeyframes().flatMap(Object.keys), ...customPropertiesOf(animation)];
    animatedProperties.set(effect, [...new Set(names)].filter((name) => !NOT_PROPERTIES.includes(name)));
  }
  return animatedProperties.get(effect);
};
let lastAnimations = [];
const noteAnimations = () => {
  const current = [...roots].flatMap((root) => root.getAnimations());
  // One that has just ended is no longer listed.
  for (const animation of new Set([...lastAnimations, ...current])) {
    const { target, pseudoElement } = animation.effect ?? {};
    if (!target) continue;
    const style = getComputedStyle(target, pseudoElement);
    for (const name of propertiesOf(animation)) {
      noteValue(target, `${pseudoElement} ${name}`, style[name] ?? style.getPropertyValue(name));
    }
  }
  lastAnimations = current;
};

const isUnderWay = (animation) => {
  try {
    return animation.getStartTime() <= animation.getCurrentTime();
  } catch {
    return false; // It has ended, or nothing has begun it.
  }
};
const noteSvgAnimations = () => {
  for (const animation of everywhere("animate, animateMotion, animateTransform, set")) {
    const progress = isUnderWay(animation) ? animation.outerHTML + animation.getCurrentTime().toFixed(4) : "";
    noteValue(animation, "progress", progress);
  }
};

// What the browser keeps outside the document

const scrolledBoxes = new Set();
scrollListeners.push((box) => scrolledBoxes.add(box));
addEventListener("scroll", ({ target }) => target instanceof Element && scrolledBoxes.add(target), true);
const noteStates = () => {
  noteValue(document, "scroll", `${scrollX},${scrollY}`);
  for (const box of scrolledBoxes) if (box) noteValue(box, "scroll", `${offsetOf(box)}`);
  for (const [element, { time }] of players) noteValue(element, "time", time.toFixed(4));
  for (const field of everywhere("input, textarea, select")) {
    noteValue(field, "value", `${[field.value, field.checked, field.indeterminate, field.selectionStart, field.selectionEnd]}`);
  }
  const { anchorNode, anchorOffset, focusOffset, isCollapsed } = getSelection() ?? { isCollapsed: true };
  noteValue(document, "selection", isCollapsed ? "" : `${[placeOf(anchorNode.parentNode), anchorOffset, focusOffset]}`);
  for (const state of [":hover", ":active", ":focus", ":target", ":popover-open"]) {
    const holders = `${everywhere(state).map(placeOf)}`;
    noteValue(document, state, holders, state + holders);
  }
};

const keepJournal = (time) => {
  const isFirst = !journal.entries.length;
  const wasDirty = journal.dirtyCount !== dirtyCount;
  journal.dirtyCount = dirtyCount;
  if (wasDirty) {
    journal.hidden = new Set(journal.ignored.flatMap(matches));
    for (const note of [noteMutations, noteSheets, noteAnimations, noteSvgAnimations, noteStates, noteCanvases]) note();
  }
  if (isFirst) {
    // All that the page starts with.
    const markup = [...roots].map((root) => root.innerHTML ?? root.documentElement?.outerHTML);
    const rules = [...roots].flatMap(sheetsOf).flatMap(rulesOf);
    entry = { hash: mix(entry.hash, textHash(`${markup}${rules.map((rule) => rule.cssText)}`)), kinds: new Set() };
  }
  const own = { ...entry, time, wasDirty };
  for (const [number, child] of childFrames().entries()) {
    const { hash, kinds, wasDirty } = child.latestEntry();
    own.hash = (own.hash + hash) | 0;
    own.wasDirty ||= wasDirty;
    for (const kind of kinds) own.kinds.add(mix(kind, number));
  }
  journal.entries.push(own);
  entry = { hash: 0, kinds: new Set() };
  return false;
};
stepListeners.push(keepJournal);

Object.assign(calls, {
  leaveOutOfJournal: (selectors) => void (journal.ignored = selectors),
  latestEntry: () => journal.entries.at(-1) ?? { hash: 0, kinds: [], wasDirty: false },
  // For each step: its number, whether anything ran, its hash, and whether it has a kind of change
  // that was under way in none of the steps that were pictured.
  readJournal(pictured, stepLength) {
    const steps = new Set(pictured);
    const seen = new Set(journal.entries.flatMap(({ time, kinds }) => (steps.has(Math.round(time / stepLength)) ? [...kinds] : [])));
    return journal.entries.map(({ time, wasDirty, hash, kinds }) => [Math.round(time / stepLength), wasDirty, hash >>> 0, [...kinds].some((kind) => !seen.has(kind))]);
  },
});
