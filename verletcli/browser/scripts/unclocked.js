// Names what runs outside the clock, so that it can be warned of.

const unclocked = new Set();
const shortened = (address) => (/^(blob|data):/.test(address) ? "(inline)" : String(address).slice(0, 60));
const tagOf = (element) => {
  const mark = shortened(element.getAttribute("src") ?? element.getAttribute("data") ?? nameOf(element));
  return `<${[...new Set([element.localName, mark])].join(" ")}>`;
};

// A worker or a socket that never sends a message cannot change the page.
const noteMessagesOf = (name, what) => {
  window[name] &&= new Proxy(window[name], {
    construct: (...args) => {
      const made = Reflect.construct(...args);
      (made.port ?? made).addEventListener("message", () => unclocked.add(`${what} ${shortened(args[1][0])}`));
      return made;
    },
  });
};
noteMessagesOf("Worker", "the worker");
noteMessagesOf("SharedWorker", "the worker");
noteMessagesOf("WebSocket", "the socket");
noteMessagesOf("EventSource", "the event stream");

const offscreen = new WeakMap();
wrap(HTMLCanvasElement.prototype, "transferControlToOffscreen", function (canvas) {
  return offscreen.set(canvas, this), canvas;
});
for (const port of [Worker, MessagePort]) {
  wrap(port.prototype, "postMessage", (_, message, options) => {
    for (const sent of (Array.isArray(options) ? options : options?.transfer) ?? []) {
      if (offscreen.has(sent)) unclocked.add(`a worker's <canvas ${nameOf(offscreen.get(sent))}>`);
    }
  });
}

const findUnclocked = () => {
  for (const element of everywhere("iframe, marquee, progress:indeterminate")) {
    if (!element.contentDocument && element.checkVisibility()) unclocked.add(tagOf(element));
  }
};

// A service worker would answer requests in real time, so it is registered in name only.
if (window.ServiceWorkerContainer) {
  ServiceWorkerContainer.prototype.register = async (address, options) =>
    Object.assign(new EventTarget(), {
      scope: new URL(options?.scope ?? ".", options?.scope ? location : new URL(address, location)).href,
      installing: null,
      waiting: null,
      active: null,
      async update() {
        return this;
      },
      unregister: async () => true,
    });
}
