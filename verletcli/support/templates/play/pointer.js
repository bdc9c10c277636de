// A mouse, a pen, a finger or the keyboard, as the board's one pointer.

const KEY_STRIDE = 10;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const picture = byId("picture");
const pointer = { field: [640, 400], at: null, isDown: false };

const sendPointer = (event, at = pointer.at) => {
  Object.assign(pointer, { at, isDown: event === "down" || (event === "move" && pointer.isDown) });
  post({ do: "pointer", event, x: at?.[0] ?? 0, y: at?.[1] ?? 0 });
};

// The field is centred in the picture, which --size may give another shape.
const fieldPosition = ({ clientX, clientY }) => {
  const { x, y, width, height } = picture.getBoundingClientRect();
  const scale = Math.min(width / pointer.field[0], height / pointer.field[1]);
  return [clientX - x - width / 2, clientY - y - height / 2].map((offset, axis) => offset / scale + pointer.field[axis] / 2);
};

picture.onpointerdown = (event) => {
  if (!event.isPrimary || event.button) return;
  picture.setPointerCapture(event.pointerId);
  sendPointer("down", fieldPosition(event));
};
picture.onpointermove = (event) => void (event.isPrimary && sendPointer("move", fieldPosition(event)));
picture.onpointerup = (event) => void (event.isPrimary && pointer.isDown && sendPointer("up", fieldPosition(event)));
picture.onpointerleave = picture.onpointercancel = (event) => void (event.isPrimary && sendPointer("leave"));

picture.onkeydown = (event) => {
  const at = pointer.at ?? pointer.field.map((side) => side / 2);
  if (event.key in ARROWS) {
    const stride = KEY_STRIDE * (event.shiftKey ? 4 : 1);
    const to = at.map((place, axis) => Math.min(Math.max(place + ARROWS[event.key][axis] * stride, 0), pointer.field[axis]));
    // Unlike a mouse's, the keyboard's pointer cannot be seen until it has taken over.
    sendPointer(pointer.isDown ? "move" : "aim", to);
  } else if (event.key === "Enter" || event.key === " ") {
    if (!event.repeat) sendPointer(pointer.isDown ? "up" : "down", at);
  } else return;
  event.preventDefault();
};
picture.onblur = () => void (pointer.isDown && sendPointer("up"));
