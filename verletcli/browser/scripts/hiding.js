// Makes the elements that --ignore names invisible.

// A mask hides an element and its shadow, but leaves its layout and its events as they are.
const MASK = "@layer { x { mask: linear-gradient(#0000 0 0) !important } }";
const addMask = (sheet, selector) => {
  const layer = sheet.cssRules[sheet.insertRule(MASK)];
  layer.cssRules[0].selectorText = selector;
};

const unmatched = new Set();
// For each selector with a ">>>", the sheet that it has in each scope that it has led into.
const innerSheets = new Map();
const hide = (selector) => {
  unmatched.add(selector);
  if (scopesOf(selector)[0][0] === document) addMask(ourSheet, selector);
  else innerSheets.set(selector, new WeakMap());
  keepHidden();
};
const keepHidden = () => {
  for (const selector of unmatched) if (matches(selector).length) unmatched.delete(selector);
  for (const [selector, sheets] of innerSheets) {
    const [scopes, last] = scopesOf(selector);
    for (const scope of scopes) {
      if (!sheets.has(scope)) {
        // A sheet can only be adopted in the window that made it.
        sheets.set(scope, new (scope.ownerDocument ?? scope).defaultView.CSSStyleSheet());
        addMask(sheets.get(scope), last);
      }
      if (!scope.adoptedStyleSheets.includes(sheets.get(scope))) scope.adoptedStyleSheets.push(sheets.get(scope));
    }
  }
};
const neverMatched = () => [...unmatched];
