// The form of picks. `oddsGiven` is replay.js's or lookup.js's: it yields ever closer answers for a list of picks.
{
  const data = dataOf("scenario-data");
  const form = byId("picks");
  const panel = form.querySelector(".outcome");
  const list = panel.querySelector(".odds");
  const answersTo = oddsGiven(data);
  const rows = [...list.children].map((item) => {
    const [chance, change, bar] = [".chance", ".change", ".bar"].map((part) => item.querySelector(part));
    return { item, chance, change, bar, player: Number(item.dataset.player), text: chance.textContent };
  });
  const inputs = new Map(data.games.map((id) => [id, []]));
  for (const input of form.querySelectorAll("input")) inputs.get(input.name).push(input);
  const inputsOf = (id) => inputs.get(id);
  let drawn = null;
  let timer = 0;

  function percent(p, least = data.least) {
    const digits = least < 0.005 ? 1 : 0;
    const bound = +(100 * least).toFixed(1);
    return p < least ? `<${bound}%` : p > 1 - least ? `>${100 - bound}%` : `${(100 * p).toFixed(digits)}%`;
  }

  function drawOdds(answer) {
    const chanceOf = (row) => (answer ? answer.chances[row.player] : data.chances[row.player]);
    for (const row of rows) {
      const status = answer && (data.statuses[row.player] || answer.statuses[row.player]);
      const change = Math.round(100 * (chanceOf(row) - data.chances[row.player]));
      row.chance.textContent = answer ? status || percent(chanceOf(row)) : row.text;
      row.bar.style.width = `${100 * chanceOf(row)}%`;
      row.change.textContent = change ? `${change > 0 ? "+" : "−"}${Math.abs(change)}` : "";
      row.change.className = `change ${change > 0 ? "up" : "down"}`;
    }
    const isOut = (row) => row.chance.textContent === "eliminated";
    list.append(...[...rows].sort((a, b) => chanceOf(b) - chanceOf(a) || isOut(a) - isOut(b)).map((row) => row.item));
  }

  function describe(answer, count) {
    if (!count) return "Set a result to see the odds change.";
    if (!answer) return "The model gives these picks no chance, so the odds are unchanged.";
    const picks = `${count} set: ${percent(answer.chance, 0.001)} likely to happen.`;
    if (!answer.error || rows.every((row) => !row.chance.textContent.endsWith("%"))) return picks;
    const doubt = answer.isStrained ? " They are far from what the model expects, so the odds are rough." : "";
    return `${picks} Odds are within ±${Math.max(1, Math.round(200 * answer.error))}%.${doubt}`;
  }

  function draw() {
    const asked = new Map(address.get("set").split(".").filter(Boolean).map((pick) => [pick.slice(0, -1), pick.slice(-1)]));
    const picks = data.games.map((id) => (inputsOf(id).some((input) => input.value === asked.get(id)) ? asked.get(id) : ""));
    data.games.forEach((id, at) => (inputsOf(id).find((input) => input.value === picks[at]).checked ||= true));
    byId("link").href = `#${address.choices}`;
    if (drawn === address.get("set")) return;

    const count = picks.filter(Boolean).length;
    const lapsed = asked.size > count ? ` ${asked.size - count} in the link can't be set any more.` : "";
    for (const round of form.querySelectorAll("details")) {
      const set = round.querySelectorAll('input:checked:not([value=""])').length;
      round.querySelector(".count").textContent = set ? `${set} set` : "";
      round.classList.toggle("has-picks", set > 0);
      round.open ||= drawn === null && set > 0;
    }
    document.body.classList.toggle("has-picks", count > 0);
    byId("clear").disabled = !asked.size;
    drawn = address.get("set");

    // The first answer comes at once. Later ones are worked out between the reader's actions, and the last replaces it.
    const answers = count ? answersTo(picks) : [].values();
    const show = (answer) => {
      drawOdds(answer);
      byId("picked").textContent = describe(answer, count) + lapsed;
    };
    const refine = (latest) => {
      const { value, done } = answers.next();
      if (done) show(latest);
      form.setAttribute("aria-busy", !done);
      if (!done) timer = setTimeout(refine, 0, value);
    };
    clearTimeout(timer);
    const first = answers.next().value;
    show(first);
    form.setAttribute("aria-busy", true);
    timer = setTimeout(refine, 30, first);
  }

  // The line above the odds that a pick brings in or takes away must not move the page under the reader's finger.
  function keepingPlace(element, change) {
    const top = element.getBoundingClientRect().top;
    change();
    scrollBy(0, element.getBoundingClientRect().top - top);
  }

  form.addEventListener("change", ({ target }) => {
    const checked = [...form.querySelectorAll('input:checked:not([value=""])')];
    keepingPlace(target, () => address.set("set", checked.map((input) => input.name + input.value).join(".")));
  });
  byId("clear").addEventListener("click", () => {
    keepingPlace(form, () => address.set("set", ""));
    list.focus({ preventScroll: true });
  });
  byId("link").addEventListener("click", (event) => {
    event.preventDefault();
    const say = (words) => (byId("picked").textContent = words);
    const copying = navigator.clipboard?.writeText(event.target.href) ?? Promise.reject();
    copying.then(() => say("The link is copied."), () => say("The address of this page now has your picks."));
  });
  form.querySelector(".games").addEventListener("focusin", ({ target }) => {
    const own = (target.closest("fieldset") ?? target).getBoundingClientRect();
    const strip = panel.getBoundingClientRect();
    if (target.matches(":focus-visible") && strip.left < own.right && own.bottom > strip.top) scrollBy(0, own.bottom - strip.top + 8);
  });
  address.follow(draw);
}
