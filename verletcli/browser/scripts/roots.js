// The document and its shadow trees, each of which keeps its own animations and styles.

const roots = new Set();
// The page is dirty if it may look different since it last settled. The count never goes down.
let dirty = true;
let dirtyCount = 0;
const markDirty = () => void ((dirty = true), dirtyCount++);

const sheetOf = (text) => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(text);
  return sheet;
};
// A caret blinks in real time. An important rule in a layer outranks the page's important rules,
// and a caret that an important inline style still shows is at least kept steady.
const ourSheet = sheetOf("@layer { * { caret-color: transparent !important; caret-animation: manual !important } }");
const usersSheet = sheetOf(settings.style);
const keepSheets = (root) => {
  for (const sheet of root === document ? [ourSheet, usersSheet] : [ourSheet]) {
    if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
  }
};

let mayHaveNewRoots = true;
const mutationListeners = [];
const mutations = new real.MutationObserver((records) => {
  markDirty();
  for (const listener of mutationListeners) listener(records);
  mayHaveNewRoots ||= records.some((record) => record.addedNodes.length);
});
const addRoot = (root) => {
  if (!root || roots.has(root)) return root;
  roots.add(root);
  mutations.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  mayHaveNewRoots = true;
  return root;
};
keepSheets(addRoot(document));
wrap(Element.prototype, "attachShadow", addRoot);
wrap(HTMLElement.prototype, "attachInternals", (internals) => (addRoot(internals.shadowRoot), internals));

const findRoots = () => {
  // Those that are written in HTML, or cloned, come with no call. A set visits what is added to it.
  for (const root of mayHaveNewRoots ? roots : []) {
    for (const element of root.querySelectorAll("*")) addRoot(element.shadowRoot);
  }
  mayHaveNewRoots = false;
  roots.forEach(keepSheets);
};
const everywhere = (selector) => [...roots].flatMap((root) => [...root.querySelectorAll(selector)]);

const elementAt = (x, y) => {
  let found = document.elementFromPoint(x, y);
  for (const root of roots) if (root.host && root.host === found) found = root.elementFromPoint(x, y) ?? found;
  return found ?? document.documentElement;
};
const parentOf = (element) => element.assignedSlot ?? element.parentElement ?? element.getRootNode().host;

const childFrames = () =>
  [...new Set([...Array.from({ length: window.length }, (_, at) => window[at]), ...everywhere("iframe").map((frame) => frame.contentWindow)])]
    .map((child) => {
      try {
        return child.__verletcli;
      } catch {
        return null; // Another origin's frame stays at its first moment.
      }
    })
    .filter(Boolean);
