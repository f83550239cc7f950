// Shows the state of the model at the slider's time. Times in the data are in steps of the slider.
"use strict";
(() => {
  const SECONDS = 40; // to play the whole stretch
  const TRAVEL = 8; // steps that a token takes to cross a link
  const [play, slider, clock, data] = ["play", "slider", "clock", "stretch"].map((id) => document.getElementById(id));
  const stretch = JSON.parse(data.textContent);
  const steps = Number(slider.max);
  const decimals = Math.min(9, Math.max(0, Math.ceil(-Math.log10((stretch.end - stretch.start) / steps))));
  const latest = (changes, step) => changes?.findLast((change) => change[0] <= step);

  function words(kind, count, queue) {
    if (kind === "source") return `${count} in`;
    if (kind === "sink") return `${count} out`;
    if (kind === "station" || kind === "resource") return `${queue} queued`;
    return `${count} inside`;
  }

  function showPlace(place, step) {
    const id = place.dataset.place;
    const [, count, queue] = latest(stretch.levels[id], step) ?? [0, 0, 0];
    place.querySelector(".live").textContent = words(place.dataset.kind, count, queue);
    place.querySelectorAll(".unit").forEach((unit, index) => {
      unit.setAttribute("class", `unit ${latest(stretch.units[id]?.[index], step)?.[1] ?? "idle"}`);
    });
  }

  function showTokens(layer, step) {
    const links = layer.parentNode.getClientRects().length ? layer.parentNode.querySelectorAll(".link") : [];
    const tokens = [...links].flatMap((link) =>
      stretch.moves[link.dataset.link]
        .filter((left) => left <= step && step < left + TRAVEL)
        .map((left) => {
          const { x, y } = link.getPointAtLength((link.getTotalLength() * (step - left)) / TRAVEL);
          const token = document.createElementNS(layer.namespaceURI, "circle");
          Object.entries({ cx: x, cy: y, r: 4 }).forEach(([name, value]) => token.setAttribute(name, value));
          return token;
        }),
    );
    layer.replaceChildren(...tokens);
  }

  function show(step) {
    const time = stretch.start + ((stretch.end - stretch.start) * step) / steps;
    clock.value = `${time.toFixed(decimals)} ${stretch.unit}`.trim();
    document.querySelector(".stage").style.setProperty("--now", `${(100 * step) / steps}%`);
    document.querySelectorAll(".place").forEach((place) => showPlace(place, step));
    document.querySelectorAll(".tokens").forEach((layer) => showTokens(layer, step));
  }

  let frame = null;

  function pause() {
    cancelAnimationFrame(frame);
    frame = null;
    play.textContent = "Play";
  }

  function resume() {
    const [from, began] = [slider.valueAsNumber % steps, performance.now()];
    const advance = () => {
      const step = Math.min(steps, from + ((performance.now() - began) * steps) / (1000 * SECONDS));
      slider.value = step;
      show(step);
      if (step < steps) frame = requestAnimationFrame(advance);
      else pause();
    };
    play.textContent = "Pause";
    advance();
  }

  play.addEventListener("click", () => (frame === null ? resume() : pause()));
  slider.addEventListener("input", () => {
    pause();
    show(slider.valueAsNumber);
  });
  slider.parentNode.hidden = false;
  document.querySelectorAll(".diagram .scroll").forEach((frame) => frame.scrollTo((frame.scrollWidth - frame.clientWidth) / 2, 0));
  show(slider.valueAsNumber);
})();
