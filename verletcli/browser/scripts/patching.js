// Helpers that replace the browser's functions, and the originals that the clock itself needs.
// The scripts in this folder run before a page's own, in one scope, in the order that injection.py
// gives.

const real = {
  Date,
  setTimeout: setTimeout.bind(window),
  nextFrame: requestAnimationFrame.bind(window),
  postTask: scheduler.postTask.bind(scheduler),
  animate: Element.prototype.animate,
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
