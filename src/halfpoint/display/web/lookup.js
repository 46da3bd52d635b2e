// Odds that were simulated beforehand, for every combination of results in a few games. A combination's number has
// a digit in base 3 for each game, and its row has its chance, the variance of that, and each member's share of it.
function oddsGiven({ combinations, members, race, settled, chances, places }) {
  function statusOnPoints(outcomes, player, p) {
    if (p > 0 && p < 0.999) return ""; // the rows are rounded
    const isIn = p > 0;
    const isSet = (game) => game.pick !== null && outcomes[game.pick] >= 0;
    const allowed = race.games.map((game) => game.ways.filter((way) => !isSet(game) || race.ways[way].outcome === outcomes[game.pick]));
    // The rounds that are not yet paired go against the claim.
    const winsTheRest = (each) => (isIn ? each !== player : each === player);
    const points = race.points.map((own, each) => own + (winsTheRest(each) ? race.unpaired[each] : 0));
    return isProved({ ...race, points }, allowed, places, player, isIn) ? (isIn ? "clinched" : "eliminated") : "";
  }

  return function* (picks) {
    const outcomes = picks.map((pick) => (pick ? "wdb".indexOf(pick) : -1));
    const digit = (number, game) => Math.floor(number / 3 ** (picks.length - 1 - game)) % 3;
    const fitting = combinations.filter((_, number) => outcomes.every((own, game) => own < 0 || digit(number, game) === own));
    const total = (column) => fitting.reduce((sum, row) => sum + row[column], 0);
    const chance = total(0);
    if (chance < 1e-12) return;
    const answer = { chance, error: Math.sqrt(total(1)) / chance / 2, chances: chances.map(() => 0), statuses: [] };
    members.forEach((player, at) => (answer.chances[player] = Math.min(total(at + 2) / chance, 1)));
    if (race) members.forEach((player) => (answer.statuses[player] = statusOnPoints(outcomes, player, answer.chances[player])));
    else outcomes.forEach((own, game) => Object.assign(answer.statuses, settled[game][own]));
    yield answer;
  };
}
