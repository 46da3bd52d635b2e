// The list of odds under a reader's picks. `oddsGiven` yields ever closer answers for them.
//
// `drawForm` is given the picks in the address, by id. It returns the `picks` for `oddsGiven`, their `count`, the
// players who are `involved` in them, and the points that each `gains`.
function followPicks(drawForm) {
  const MOST_ROWS = 40, WORTH_SHOWING = 0.005;
  const ROUGH = 0.05, TOO_ROUGH = 0.1; // standard errors
  const data = dataOf("outcome-data");
  const form = byId("picks"), panel = form.querySelector(".outcome"), list = panel.querySelector(".odds");
  const engines = new Map(), items = new Map();
  let drawn = null, timer = 0;
  let lastShown = null, ownLast = []; // the chances before the latest pick, and its players

  function percent(p, least = data.least) {
    const bound = +(100 * least).toFixed(1);
    return p < least ? `<${bound}%` : p > 1 - least ? `>${100 - bound}%` : `${(100 * p).toFixed(least < 0.005 ? 1 : 0)}%`;
  }

  const inHalves = (points) => (points % 1 === 0.5 ? `${Math.floor(points) || ""}½` : `${+points.toFixed(2)}`);

  function itemOf(player) {
    if (!items.has(player)) {
      const item = byId("outcome-row").content.firstElementChild.cloneNode(true);
      item.querySelector(".name").textContent = data.names[player];
      item.querySelector(".bar").style.setProperty("--own", data.colours[player]);
      items.set(player, item);
    }
    return items.get(player);
  }

  function drawRow(player, goal, answer, state) {
    const item = itemOf(player), part = (name) => item.querySelector(`.${name}`);
    const status = answer && (goal.statuses[player] || answer.statusOf(player));
    const p = status ? Number(status === "clinched") : (answer ?? goal).chances[player];
    const isUnknown = !status && answer?.error > TOO_ROUGH;
    const change = isUnknown ? 0 : Math.round(100 * (p - goal.chances[player])), isPicked = state.gains.has(player);
    part("chance").textContent = answer ? (goal.words[status] ?? (isUnknown ? "?" : percent(p))) : goal.texts[player];
    part("chance").classList.toggle("status", !part("chance").textContent.endsWith("%"));
    part("bar").style.width = `${isUnknown ? 0 : 100 * p}%`;
    part("change").textContent = change ? `${change > 0 ? "+" : "−"}${Math.abs(change)}` : "";
    part("change").className = `change ${change > 0 ? "up" : "down"}`;
    part("points").textContent = data.points ? inHalves(data.points[player] + (state.gains.get(player) ?? 0)) + (isPicked ? "*" : "") : "";
    part("points").classList.toggle("yours", isPicked);
    return { item, player, p, isOut: (status || goal.statuses[player]) === "eliminated" };
  }

  // A phone has room for a few rows, so there the players of the latest pick lead, and then those whom it moved most.
  function drawOdds(goal, answer, state) {
    const chances = (answer ?? goal).chances, followed = data.keys.indexOf(address.get("follow"));
    const leaders = [...data.order].sort((a, b) => chances[b] - chances[a]).slice(0, MOST_ROWS);
    const isWorthIt = (player, at) => at < 8 || data.order.length <= MOST_ROWS || Math.max(chances[player], goal.chances[player]) >= WORTH_SHOWING;
    const players = new Set([...leaders.filter(isWorthIt), ...data.order.slice(0, 8), ...state.involved, ...(followed < 0 ? [] : [followed])]);
    const rows = [...players].map((player) => drawRow(player, goal, answer, state));
    rows.sort((a, b) => b.p - a.p || a.isOut - b.isOut);
    for (const { item, player, p } of rows) {
      const moved = Math.abs(p - (lastShown ?? goal.chances)[player]);
      const urgency = ownLast.includes(player) || player === followed ? 200 : moved >= 0.02 ? Math.round(100 * moved) : 0;
      item.style.setProperty("--order", answer ? -urgency : 0);
    }
    list.replaceChildren(...rows.map(({ item }) => item));
    return rows;
  }

  function describe(answer, state, rows) {
    if (!state.count) return "Make a pick to see the odds change.";
    const said = [`${state.count} set${answer.chance === undefined ? "" : `: ${percent(answer.chance, 0.001)} likely to happen`}.`];
    if (data.points) said.push("Points with * count your picks.");
    if (answer.error > TOO_ROUGH) said.push("Too few of our simulations went this way to give odds.");
    else if (answer.error && rows.some(({ item }) => item.querySelector(".chance").textContent.endsWith("%"))) {
      said.push(`Odds are within ±${Math.max(1, Math.ceil(200 * answer.error - 0.25))}%.`);
      if (answer.isStrained || answer.error > ROUGH) said.push("These picks are far from what we expect, so the odds are rough.");
    }
    return said.join(" ");
  }

  function draw() {
    const asked = new Map(address.get("set").split(".").filter(Boolean).map((pick) => [pick.slice(0, -1), pick.slice(-1)]));
    const state = drawForm(asked);
    const goal = data.goals.find(({ name }) => name === address.get("goal")) ?? data.goals[0];
    const wanted = [address.get("set"), goal.name, address.get("follow")].join("&");
    byId("link").href = `#${address.choices}`;
    if (byId("goal")) byId("goal").value = goal.name;
    if (drawn === wanted) return;

    drawn = wanted;
    document.body.classList.toggle("has-picks", state.count > 0);
    byId("what-if-count").textContent = state.count === 1 ? "one result that has" : `${state.count} results that have`;
    byId("clear").disabled = !asked.size;
    if (!engines.has(goal)) engines.set(goal, oddsGiven(data, goal));

    // The first answer comes at once. Later ones are worked out between the reader's actions, and the last replaces it.
    const answers = state.count ? engines.get(goal)(state.picks) : [].values();
    const lapsed = asked.size > state.count ? ` ${asked.size - state.count} in the link can't be set any more.` : "";
    const show = (answer) => (byId("picked").textContent = describe(answer, state, drawOdds(goal, answer, state)) + lapsed);
    const refine = (latest) => {
      const { value, done } = answers.next();
      if (done) show(latest);
      form.setAttribute("aria-busy", !done);
      if (!done) timer = setTimeout(refine, 0, value);
    };
    clearTimeout(timer);
    const first = answers.next().value;
    show(first);
    list.scrollTop = 0;
    list.shown = (first ?? goal).chances;
    form.setAttribute("aria-busy", true);
    timer = setTimeout(refine, 30, first);
  }

  // The lines that a pick brings in or takes away must not move the page under the reader's finger.
  function setPicks(picks, element, players = []) {
    const top = element.getBoundingClientRect().top;
    [lastShown, ownLast] = [players.length ? list.shown : null, players];
    address.set("set", picks.join("."));
    scrollBy(0, element.getBoundingClientRect().top - top);
    if (players.length) uncover(element);
  }

  // On a phone the odds are a strip along the bottom, which must not hide the game in hand.
  function uncover(element) {
    const own = (element.closest("fieldset") ?? element).getBoundingClientRect(), strip = panel.getBoundingClientRect();
    if (strip.left < own.right && own.bottom > strip.top) scrollBy(0, own.bottom - strip.top + 8);
  }

  byId("goal")?.addEventListener("change", ({ target }) => {
    lastShown = null;
    address.set("goal", target.value);
  });
  for (const button of [byId("clear"), byId("real-odds")]) {
    button.addEventListener("click", () => {
      setPicks([], form);
      list.focus({ preventScroll: true });
    });
  }
  byId("link").addEventListener("click", (event) => {
    event.preventDefault();
    const say = (words) => (byId("picked").textContent = words);
    const copying = navigator.clipboard?.writeText(event.target.href) ?? Promise.reject();
    copying.then(() => say("The link is copied."), () => say("The address of this page now has your picks."));
  });
  form.querySelector(".games").addEventListener("focusin", ({ target }) => target.matches(":focus-visible") && uncover(target));
  address.follow(draw);

  // A link with picks opens on them. After a reload or Back, the browser knows the reader's place better.
  const showPicks = () => document.body.classList.contains("has-picks") && byId("what-if").scrollIntoView();
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") showPicks();
  addEventListener("hashchange", showPicks);
  return setPicks;
}
