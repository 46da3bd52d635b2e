{
  const { steps, chances, texts } = dataOf("timeline-data");
  const [chart, slider, list] = ["chart", "moment", "readout"].map(byId);
  const rows = [...list.children];

  function show(step) {
    const order = rows.map((_, row) => row).sort((a, b) => chances[b][step] - chances[a][step]);
    rows.forEach((row, at) => (row.lastChild.textContent = texts[at][step]));
    list.append(...order.map((at) => rows[at]));
    for (const end of ["x1", "x2"]) byId("cursor").setAttribute(end, (100 * step) / (steps.length - 1));
    const leaders = order.slice(0, 3).map((at) => `${rows[at].children[1].textContent} ${texts[at][step]}`);
    slider.setAttribute("aria-valuetext", `${steps[step]}: ${leaders.join(", ")}`);
    byId("moment-name").textContent = steps[step];
    slider.value = step;
  }

  function point(event) {
    const { left, width } = chart.getBoundingClientRect();
    const step = Math.round(Math.min(Math.max((event.clientX - left) / width, 0), 1) * (steps.length - 1));
    if (step !== slider.valueAsNumber) show(step);
  }

  chart.addEventListener("pointerdown", point);
  chart.addEventListener("pointermove", point);
  slider.addEventListener("input", () => show(slider.valueAsNumber));
  show(steps.length - 1);
}
