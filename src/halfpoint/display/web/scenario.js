// The form in which a reader sets games. The game of whomever they follow moves to the top of a long round.
{
  const { games, keys, kept } = dataOf("outcome-data");
  const form = byId("picks"), ownGame = byId("own-game");
  const inputs = new Map(games.map(({ id }) => [id, []]));
  for (const input of form.querySelectorAll("fieldset input")) inputs.get(input.name).push(input);
  const placeholder = document.createComment("");
  let isFirst = true;

  function bringUp(player) {
    const game = kept && games.length > 8 && games.find(({ sides }) => sides.includes(player));
    const fieldset = game ? inputs.get(game.id)[0].closest("fieldset") : null, shown = ownGame.querySelector("fieldset");
    if (fieldset === shown) return;
    if (shown) placeholder.replaceWith(shown);
    if (fieldset) fieldset.replaceWith(placeholder), ownGame.append(fieldset);
    ownGame.hidden = !fieldset;
  }

  function drawForm(asked) {
    const picks = games.map(({ id }) => (inputs.get(id).some((input) => input.value === asked.get(id)) ? asked.get(id) : ""));
    const gains = new Map();
    games.forEach((game, at) => {
      inputs.get(game.id).find((input) => input.value === picks[at]).checked ||= true;
      if (picks[at]) game.sides.forEach((player, side) => gains.set(player, (gains.get(player) ?? 0) + game.gains[picks[at]][side]));
    });
    bringUp(keys.indexOf(address.get("follow")));
    for (const round of form.querySelectorAll("details")) {
      const set = round.querySelectorAll('input:checked:not([value=""])').length;
      round.querySelector(".count").textContent = set ? `${set} set` : "";
      round.classList.toggle("has-picks", set > 0);
      round.open ||= isFirst && set > 0;
    }
    isFirst = false;
    return { picks, gains, count: picks.filter(Boolean).length, involved: [...gains.keys()] };
  }

  const setPicks = followPicks(drawForm);
  form.querySelector(".games").addEventListener("change", ({ target }) => {
    const checked = games.flatMap(({ id }) => inputs.get(id).filter((input) => input.checked && input.value));
    setPicks(checked.map((input) => input.name + input.value), target, games.find(({ id }) => id === target.name).sides);
  });
}
