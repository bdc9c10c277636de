const REACH = 4;

for (const section of document.querySelectorAll("section.clip")) {
  const find = (selector) => section.querySelector(selector);
  const frames = [...section.querySelectorAll(".frame")];
  const scrubber = find(".scrubber");
  const show = (index) => {
    scrubber.value = index;
    frames.forEach((frame, other) => (frame.hidden = other !== index));
    find("output").value = frames[index].dataset.time;
    find(".reading").textContent = frames[index].dataset.reading;
    find(".cursor").setAttribute("x", frames[index].dataset.sample - 1);
    find(".cursor").style.visibility = index ? "visible" : "hidden";
  };
  scrubber.oninput = () => show(+scrubber.value);
  find(".opacity").oninput = (event) => (find(".heat").style.opacity = event.target.value);
  find("svg").onclick = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const barWidth = box.width / event.currentTarget.viewBox.baseVal.width;
    const distance = (frame) => Math.abs(box.left + (frame.dataset.sample - 0.5) * barWidth - event.clientX);
    const byDistance = frames.slice(1).sort((a, b) => distance(a) - distance(b));
    // A long clip's bars are too thin to hit, so the tallest within reach is taken.
    const inReach = byDistance.filter((frame) => barWidth < REACH && distance(frame) <= REACH);
    const tallest = inReach.sort((a, b) => b.dataset.changed - a.dataset.changed)[0];
    show(frames.indexOf(tallest ?? byDistance[0]));
  };
  let timer = null;
  find(".play").onclick = (event) => {
    timer = timer ? clearInterval(timer) : setInterval(() => show((+scrubber.value + 1) % frames.length), 100);
    event.target.textContent = timer ? "Pause" : "Play";
  };
  show(0);
}

for (const heading of document.querySelectorAll("th")) {
  heading.onclick = () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const body = heading.closest("table").tBodies[0];
    const cell = (row) => row.cells[heading.cellIndex];
    const order = heading.cellIndex
      ? (a, b) => cell(a).dataset.value - cell(b).dataset.value
      : (a, b) => cell(a).textContent.localeCompare(cell(b).textContent, "en", { numeric: true });
    body.append(...[...body.rows].sort((a, b) => sign * order(a, b)));
  };
}
