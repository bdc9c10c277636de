// These scripts run before a page's own, in one scope, in the order that injecting.py gives.

const real = {
  Date,
  setTimeout: setTimeout.bind(window),
  nextFrame: requestAnimationFrame.bind(window),
  postTask: scheduler.postTask.bind(scheduler),
  MutationObserver,
};

const define = (owner, name, get, set) => Object.defineProperty(owner, name, { get, set, configurable: true });
// `instead` is given the original, bound to the same object, and the arguments.
const replace = (owner, name, instead) => {
  const original = owner[name];
  owner[name] = function (...args) {
    return instead.call(this, original.bind(this), ...args);
  };
};
const wrap = (owner, name, around) =>
  replace(owner, name, function (original, ...args) {
    return around.call(this, original(...args), ...args);
  });

// A short selector, by which a person can find an element.
const nameOf = (element) => {
  const root = element.getRootNode();
  const outside = root.host ?? (root === document ? window.frameElement : null);
  const steps = [];
  for (let at = element; at && steps.length < 4; at = at.parentElement) {
    if (at.id) steps.unshift(`#${CSS.escape(at.id)}`);
    else {
      const own = at.localName + [...at.classList].slice(0, 2).map((name) => `.${CSS.escape(name)}`).join("");
      const siblings = [...(at.parentNode?.children ?? [])];
      const hasTwin = siblings.some((other) => other !== at && other.matches(own));
      steps.unshift(hasTwin ? `${own}:nth-child(${siblings.indexOf(at) + 1})` : own);
    }
    if (root.querySelectorAll?.(steps.join(" > ")).length === 1) break;
  }
  const landmark = steps.some((step) => step.startsWith("#")) ? null : element.closest("[id]");
  if (landmark) return `${nameOf(landmark)} ${steps.join(" > ")}`;
  return (outside ? `${nameOf(outside)} >>> ` : "") + steps.join(" > ");
};
