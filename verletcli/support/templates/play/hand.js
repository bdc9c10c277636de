// A mouse, a pen, a finger or the keyboard, as the board's one pointer.

const KEY_STRIDE = 10;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const picture = byId("picture");
const hand = { field: [640, 400], at: null, isDown: false };

const tell = (event, at = hand.at) => {
  Object.assign(hand, { at, isDown: event === "down" || (event === "move" && hand.isDown) });
  ask("pointer", { event, x: at?.[0] ?? 0, y: at?.[1] ?? 0 });
};

// The field is centred in the picture, which --size may give another shape.
const placeOf = ({ clientX, clientY }) => {
  const { x, y, width, height } = picture.getBoundingClientRect();
  const scale = Math.min(width / hand.field[0], height / hand.field[1]);
  return [clientX - x - width / 2, clientY - y - height / 2].map((offset, axis) => offset / scale + hand.field[axis] / 2);
};

picture.onpointerdown = (event) => {
  if (!event.isPrimary || event.button) return;
  picture.setPointerCapture(event.pointerId);
  tell("down", placeOf(event));
};
picture.onpointermove = (event) => void (event.isPrimary && tell("move", placeOf(event)));
picture.onpointerup = (event) => void (event.isPrimary && hand.isDown && tell("up", placeOf(event)));
picture.onpointerleave = picture.onpointercancel = (event) => void (event.isPrimary && tell("leave"));

picture.onkeydown = (event) => {
  const at = hand.at ?? hand.field.map((side) => side / 2);
  if (event.key in ARROWS) {
    const stride = KEY_STRIDE * (event.shiftKey ? 4 : 1);
    const to = at.map((place, axis) => Math.min(Math.max(place + ARROWS[event.key][axis] * stride, 0), hand.field[axis]));
    // Unlike a mouse's, the keyboard's pointer cannot be seen until it has taken over.
    tell(hand.isDown ? "move" : "aim", to);
  } else if (event.key === "Enter" || event.key === " ") {
    if (!event.repeat) tell(hand.isDown ? "up" : "down", at);
  } else return;
  event.preventDefault();
};
picture.onblur = () => void (hand.isDown && tell("up"));
