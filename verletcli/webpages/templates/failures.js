for (const section of document.querySelectorAll("section.case")) {
  const find = (selector) => section.querySelector(selector);
  const slides = [...section.querySelectorAll(".marks i")];
  const scrubber = find(".scrubber");

  const show = (index) => {
    const { expected, actual, difference, label } = slides[index].dataset;
    // A frame that has not changed is stored once.
    const files = { expected, actual: actual ?? expected, difference: difference ?? expected };
    for (const [role, file] of Object.entries(files)) {
      const image = find(`img[data-role=${role}]`);
      const link = find(`a[data-role=${role}]`);
      image.hidden = !file;
      image.nextElementSibling.hidden = Boolean(file);
      if (file) image.src = link.href = file;
      else link.removeAttribute("href");
    }
    find("img[data-role=difference]").classList.toggle("unchanged", !difference);
    const differs = slides[index].classList.contains("differs");
    find(".state").textContent = differs ? "this frame differs" : expected ? "this frame passes" : "";
    find(".state").classList.toggle("bad", differs);
    find("output").value = label;
    scrubber.value = index;
  };

  let timer = null;
  const playOn = () => {
    const index = +scrubber.value;
    const next = (index + 1) % slides.length;
    const seconds = next ? slides[next].dataset.time - slides[index].dataset.time : 0.5;
    timer = setTimeout(() => {
      show(next);
      playOn();
    }, Math.min(Math.max(seconds, 0.03), 0.5) * 1000);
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
