// A knockout's bracket. A reader may pick the winner of any match whose two players are known, or picked.
{
  const BYE = -1, THIRD_PLACE = 3;
  const { slots, names, keys, ids, matches, withdrawn, hasThird, beats } = dataOf("bracket-data");
  const columns = [...document.querySelectorAll(".bracket .stage")], tabs = [...document.querySelectorAll(".stages button")];
  const pairKey = (one, other) => Math.min(one, other) * names.length + Math.max(one, other);
  const played = new Map(matches.map((match) => [pairKey(...match.sides), match]));
  const chanceToBeat = beats && oddsGiven(null, {}).chanceToBeat;
  const idOf = (player, size) => `${ids[player]}r${size}`; // a pick is that this player wins among the last so many
  const boxes = document.querySelectorAll(".bracket .match"), drawnStates = []; // only a box that changes is drawn again
  let drawnMatches = [];

  // Each stage's matches, from the results and then the picks. A side is null while it is not known.
  function stagesUnder(asked) {
    function match(sides, size) {
      const isKnown = sides.every((player) => player !== null && player !== BYE), real = isKnown && played.get(pairKey(...sides));
      const isWalkover = isKnown && sides.some((player) => withdrawn.includes(player));
      const result = real?.winner ?? (isWalkover ? (sides.find((player) => !withdrawn.includes(player)) ?? sides[0]) : null);
      const isOpen = isKnown && result === null && Boolean(beats);
      const pick = (isOpen ? sides.find((player) => asked.get(idOf(player, size)) === "w") : null) ?? null;
      const winner = sides.includes(BYE) ? sides.find((player) => player !== BYE) : (result ?? pick);
      return { sides, size, real, isOpen, pick, winner, loser: winner === null ? null : sides.find((player) => player !== winner) };
    }
    const stages = [];
    for (let sides = slots; sides.length > 1; sides = stages.at(-1).map(({ winner }) => winner)) {
      stages.push(sides.flatMap((_, at) => (at % 2 ? [] : [match(sides.slice(at, at + 2), sides.length)])));
    }
    if (hasThird) stages.at(-1).push(match(stages.at(-2).map(({ loser }) => loser), THIRD_PLACE));
    return stages;
  }

  function drawSide(button, match, side) {
    const player = match.sides[side], [name, score, chance] = button.children;
    const p = match.isOpen && match.pick === null ? Math.abs(100 * side - Math.round(100 * chanceToBeat(...match.sides))) : null;
    name.textContent = player === null ? "To be decided" : player === BYE ? "Bye" : names[player];
    score.textContent = match.real ? match.real.scores[match.real.sides.indexOf(player)] : "";
    chance.textContent = p === null ? (match.pick !== null && match.pick === player ? "your pick" : "") : p < 1 ? "<1%" : p > 99 ? ">99%" : `${p}%`;
    if (withdrawn.includes(player) && (match.real?.winner ?? null) === null) chance.textContent = "withdrew";
    button.disabled = !match.isOpen;
    button.setAttribute("aria-pressed", match.pick !== null && match.pick === player);
    button.className = player === null || player === BYE || player === match.loser ? "faded" : player === match.winner ? "through" : "";
    button.classList.toggle("chosen", keys[player] === address.get("follow"));
  }

  function drawForm(asked) {
    drawnMatches = stagesUnder(asked).flat();
    drawnMatches.forEach((match, at) => {
      const state = [...match.sides, match.pick, address.get("follow")].join();
      if (drawnStates[at] !== state) boxes[at].querySelectorAll("button").forEach((button, side) => drawSide(button, match, side));
      drawnStates[at] = state;
    });
    const paired = drawnMatches.filter(({ sides }) => sides.every((player) => player !== null && player !== BYE));
    const decided = new Map(paired.map(({ sides, winner }) => [pairKey(...sides), winner]));
    const picked = drawnMatches.filter(({ pick }) => pick !== null).map(({ winner, loser }) => [winner, loser]);
    const winnerOf = (one, other) => decided.get(pairKey(one, other)) ?? null;
    return { picks: { winnerOf, picked }, count: picked.length, involved: picked.flat(), gains: new Map() };
  }

  // A phone shows one stage, and a wider screen three.
  function showStage(chosen) {
    const first = Math.max(Math.min(chosen, columns.length - 3), 0);
    columns.forEach((column, at) => {
      column.classList.toggle("shown", at === chosen);
      column.classList.toggle("near", at >= first && at < first + 3);
      tabs[at].setAttribute("aria-pressed", at === chosen);
    });
  }

  const real = stagesUnder(new Map());
  const current = real.findIndex((stage) => stage.some(({ winner }) => winner === null));
  const chosenStage = () => tabs.findIndex((tab) => tab.textContent === address.get("stage"));
  tabs.forEach((tab) => tab.addEventListener("click", () => address.set("stage", tab.textContent)));
  address.follow(() => showStage([chosenStage(), current, columns.length - 1].find((each) => each >= 0)));
  tabs[0].parentElement.scrollLeft = tabs.find((tab) => tab.ariaPressed === "true").offsetLeft - 90;

  if (!beats) address.follow(() => drawForm(new Map()));
  else {
    const setPicks = followPicks(drawForm);
    document.querySelectorAll(".bracket .match button").forEach((button, at) => {
      button.addEventListener("click", () => {
        const match = drawnMatches[at >> 1], player = match.sides[at % 2];
        const others = drawnMatches.filter((each) => each !== match && each.pick !== null).map(({ pick, size }) => idOf(pick, size));
        const asked = new Map([...others, ...(match.pick === player ? [] : [idOf(player, match.size)])].map((id) => [id, "w"]));
        const standing = stagesUnder(asked).flat().filter(({ pick }) => pick !== null); // later picks may fall with this one
        setPicks(standing.map(({ pick, size }) => `${idOf(pick, size)}w`), button, match.sides);
      });
    });
  }
}
