// The socket to verletcli. Each frame comes as a description, and then the pixels that changed.

const byId = (id) => document.getElementById(id);
const make = (tag, properties = {}, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
const write = (element, text) => void (element.textContent !== text && (element.textContent = text));

let socket = null;
const post = (message) => void (socket?.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message)));

// Requests are numbered, and each frame gives the number of the last one that it answers.
let lastRequest = 0;
const lastOfKind = new Map();
const send = (request, details = {}) => {
  lastOfKind.set(`${request} ${details.name}`, ++lastRequest);
  document.querySelector("main").ariaBusy = true;
  post({ do: request, id: lastRequest, ...details });
};
const isSuperseded = (id) => ![...lastOfKind.values()].includes(id);

const connect = (onOpen, onFrame) => {
  const own = (socket = new WebSocket(`ws://${location.host}/socket${location.search}`));
  own.binaryType = "arraybuffer";
  let state = null;
  own.onopen = () => ((byId("gone").hidden = true), (byId("keeping").inert = false), onOpen());
  own.onmessage = ({ data }) => {
    if (typeof data === "string") {
      state = JSON.parse(data);
      return void (state.isReplaced && own.close());
    }
    // A hidden tab gets no frames of its own, so the board waits for it.
    // This comes first so that a frame that cannot be shown does not hold up the rest.
    requestAnimationFrame(() => own === socket && post({ do: "shown" }));
    onFrame(state, data);
  };
  own.onclose = () => {
    const gone = byId("gone");
    gone.hidden = false;
    byId("keeping").inert = true;
    gone.firstElementChild.textContent = state?.isReplaced ? "The board is playing in another tab." : "verletcli play has stopped.";
    byId("reconnect").hidden = !state?.isReplaced;
  };
};
