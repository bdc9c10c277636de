// Names elements with selectors, and finds the elements that a selector names. Beyond CSS, ">>>"
// leads into a shadow tree or a frame, and a pseudo-element stands for the element that has it.

// Such as ":r1:", "ember412", "menu-3" and "css-1x9fz2", which change from one build to the next.
const GENERATED = /[:«]r\w+[:»]|_r_|\d{3}|[-_]\d+$|^ember\d|[a-z]\d+[a-z]+\d|\d[a-z]+\d+[a-z]/i;
const PSEUDO_ELEMENT = /::[\w-]+(\([^()]*\))?$/;

// The escape for a leading digit ends in a space, which a script or a shell would split at.
const isPlain = (name) => Boolean(name) && !/^-?\d|\s/.test(name);
const lastingIdOf = (element) => {
  const id = element.getAttribute("id");
  return isPlain(id) && !GENERATED.test(id) ? id : null;
};
const stepFor = (element) => {
  const classes = [...element.classList].filter(isPlain);
  const lasting = classes.filter((name) => !GENERATED.test(name));
  const id = lastingIdOf(element) ?? (lasting.length ? null : element.getAttribute("id"));
  const tagAndClasses = [element.localName, ...(lasting.length ? lasting : classes).slice(0, 2)];
  const step = isPlain(id) ? `#${CSS.escape(id)}` : tagAndClasses.map(CSS.escape).join(".");
  const siblings = [...(element.parentNode?.children ?? [])];
  const hasTwin = siblings.some((other) => other !== element && other.matches(step));
  return hasTwin ? `${step}:nth-child(${siblings.indexOf(element) + 1})` : step;
};
const landmarkAround = (element) => {
  const parent = element.parentElement;
  return !parent || lastingIdOf(parent) ? parent : landmarkAround(parent);
};

// A short selector that matches this element and no other.
const nameOf = (element) => {
  const root = element.getRootNode();
  const isUnique = (selector) => root.querySelectorAll(selector).length <= 1;
  const steps = [];
  for (let at = element; at; at = at.parentElement) {
    steps.unshift(stepFor(at));
    if (isUnique(steps.join(" > "))) break;
    if (!at.parentElement && root.host) steps.unshift(":host");
  }
  // The nearest id around it tells a person where to look.
  const landmark = steps.some((step) => step.startsWith("#")) ? null : landmarkAround(element);
  if (landmark && steps[0] !== ":host") {
    const placed = `${stepFor(landmark)} ${steps.join(" > ")}`;
    if (element.matches(placed)) steps.splice(0, steps.length, placed);
  }
  const outside = root.host ?? root.defaultView?.frameElement;
  return (outside ? `${nameOf(outside)} >>> ` : "") + steps.join(" > ");
};

// It is the user's selector that is at fault, and not the page.
class BadSelector {
  constructor(selector, problem) {
    this.message = `'${selector}' ${problem}`;
  }
}

const shadowRootOf = (host) => [...roots].find((root) => root.host === host);
const insideOf = (element) => element.contentDocument ?? element.ownerDocument.defaultView.__verletcli?.shadowRootOf(element);
const selectAll = (scopes, part, selector) => {
  try {
    // This checks a part that has no scope to look in yet.
    document.createDocumentFragment().querySelector(part);
  } catch {
    throw new BadSelector(selector, "is not a CSS selector");
  }
  return scopes.flatMap((scope) => [...scope.querySelectorAll(part)]);
};
// The documents and shadow trees that a selector leads into, and its last part.
const scopesOf = (selector) => {
  const parts = selector.split(/>>>(?![^[]*\])/).map((part) => part.trim());
  const last = parts.pop();
  let scopes = [document];
  for (const part of parts) scopes = selectAll(scopes, part, selector).map(insideOf).filter(Boolean);
  return [scopes, last];
};
const matches = (selector) => {
  const [scopes, last] = scopesOf(selector);
  const pseudo = last.match(PSEUDO_ELEMENT);
  const owner = pseudo ? last.slice(0, pseudo.index).replace(/(^|[\s>+~,])$/, "$1*") : last;
  return selectAll(scopes, owner, selector);
};
