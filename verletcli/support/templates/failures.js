const NOT_STORED = "No picture of this moment is stored.";
const ABSENT = { expected: NOT_STORED, actual: NOT_STORED, difference: "The baseline has no picture of this moment, so only the new one is shown." };
const ENDED = { expected: "The baseline has ended.", actual: "The clip has ended." };
const ENDINGS = { expected: "the clip outlasts its baseline", actual: "the clip ended early" };

const failures = JSON.parse(document.getElementById("results").textContent).filter(({ status }) => status === "failed");

// Each outline is a turned box. A body's name goes on the last of its outlines.
const drawOutlines = (layer, outlines, [width, height]) => {
  const place = (element, x, y) => Object.assign(element.style, { left: `${(100 * x) / width}%`, top: `${(100 * y) / height}%` });
  layer.replaceChildren();
  for (const outline of outlines) {
    const { name, role, corners } = outline;
    const [[x0, y0], [x1, y1], [x2, y2]] = corners;
    const box = layer.appendChild(document.createElement("i"));
    place(box, (x0 + x2) / 2, (y0 + y2) / 2);
    box.className = role;
    box.style.width = `${(100 * Math.hypot(x1 - x0, y1 - y0)) / width}%`;
    box.style.height = `${(100 * Math.hypot(x2 - x1, y2 - y1)) / height}%`;
    box.style.rotate = `${Math.atan2(y1 - y0, x1 - x0)}rad`;
    if (outline !== outlines.findLast((other) => other.name === name)) continue;
    const label = layer.appendChild(document.createElement("b"));
    const [top, bottom] = [Math.min, Math.max].map((end) => end(...corners.map(([, y]) => y)));
    const isBelow = top < 0.1 * height;
    place(label, (x0 + x2) / 2, isBelow ? bottom : top);
    label.classList.toggle("below", isBelow);
    label.textContent = name;
  }
};

for (const [number, section] of document.querySelectorAll("section.case").entries()) {
  const size = ["--width", "--height"].map((name) => +section.style.getPropertyValue(name));
  const find = (selector) => section.querySelector(selector);
  const slides = [...section.querySelectorAll(".marks i")];
  const scrubber = find(".scrubber");
  const differing = slides.flatMap((slide, index) => (slide.classList.contains("differs") ? [index] : []));

  const show = (index) => {
    const { expected, actual, difference, label, ended } = slides[index].dataset;
    // A frame that has not changed is stored once.
    const same = ended ? undefined : expected;
    const files = { expected, actual: actual ?? same, difference: difference ?? same };
    for (const [role, file] of Object.entries(files)) {
      const image = find(`img[data-role=${role}]`);
      const link = find(`a[data-role=${role}]`);
      image.hidden = !file;
      image.nextElementSibling.hidden = Boolean(file);
      image.nextElementSibling.textContent = role === ended ? ENDED[role] : ABSENT[role];
      if (file) image.src = link.href = file;
      else link.removeAttribute("href");
    }
    find("img[data-role=difference]").classList.toggle("unchanged", !difference);
    // With nothing to compare it with, the new picture is shown whole.
    for (const part of section.querySelectorAll(".layer.expected, .divider")) part.hidden = !expected && !ended;
    const place = differing.indexOf(index);
    const verdict = place >= 0 ? "this frame differs" : expected ? "this frame passes" : "";
    find(".state").textContent = ended ? ENDINGS[ended] : verdict;
    find(".state").classList.toggle("bad", place >= 0);
    for (const outline of section.querySelectorAll(".outline")) outline.hidden = place < 0;
    for (const layer of section.querySelectorAll(".bodies")) drawOutlines(layer, failures[number].shown.slides[index].outlines, size);
    find("output").value = label;
    scrubber.value = index;
    if (!differing.length) return;
    const total = differing.length;
    find(".count").textContent =
      place >= 0 ? `difference ${place + 1} of ${total}` : `${total} ${total > 1 ? "frames differ" : "frame differs"}`;
  };
  if (differing.length) {
    find(".next").onclick = () => show(differing.find((index) => index > +scrubber.value) ?? differing[0]);
    find(".previous").onclick = () => show(differing.findLast((index) => index < +scrubber.value) ?? differing.at(-1));
  }
  find(".worst")?.addEventListener("click", (event) => {
    event.preventDefault();
    show(+event.target.dataset.slide);
  });

  let timer = null;
  const playOn = () => {
    const index = +scrubber.value;
    const next = (index + 1) % slides.length;
    const seconds = next ? slides[next].dataset.time - slides[index].dataset.time : 0.5;
    timer = setTimeout(() => {
      show(next);
      playOn();
    }, Math.min(Math.max(seconds, 0.016), 0.5) * 1000);
  };
  find(".play").onclick = (event) => {
    if (timer) timer = clearTimeout(timer);
    else playOn();
    event.target.textContent = timer ? "Pause" : "Play";
  };
  scrubber.oninput = () => show(+scrubber.value);
  find(".slider").oninput = (event) =>
    find(".wipe").style.setProperty("--split", `${event.target.value}%`);
  show(+scrubber.value);
}
