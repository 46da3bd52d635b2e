// Whether a player is sure of one of the first `places` on points, or else out of reach of them, whichever `allowed`
// way each game ends. It searches for results that say otherwise, and proves nothing if it runs out of steps.
function isProved({ games, ways, points }, allowed, places, player, isIn) {
  const MOST_STEPS = 3000;
  const sign = isIn ? -1 : 1; // to put the player out rivals must reach a bound, and to put them in, stay within it
  const totals = [...points], open = [];
  games.forEach((game, at) => {
    const sides = [game.white, game.black], own = sides.indexOf(player);
    let scores = allowed[at].map((way) => ways[way].score);
    if (own >= 0) scores = [scores.reduce((a, b) => (sign * b[own] > sign * a[own] ? b : a))];
    const kindest = [0, 1].map((side) => sign * Math.min(...scores.map((score) => sign * score[side])));
    const distinct = new Map(scores.map((score) => [`${score}`, score.map((each, side) => sign * (each - kindest[side]))]));
    sides.forEach((each, side) => (totals[each] += kindest[side]));
    if (distinct.size > 1) open.push({ sides, costs: [...distinct.values()] });
  });

  // A rival whose excess is above zero is on the wrong side of the bound, and only so many may be.
  const excess = totals.map((total) => sign * (total - totals[player]));
  const spare = isIn ? points.length - 1 - places : places - 1;
  const worst = [...excess];
  for (const { sides, costs } of open) sides.forEach((each, side) => (worst[each] += Math.max(...costs.map((cost) => cost[side]))));
  const urgency = ({ sides }) => sides.reduce((total, each) => total + (excess[each] <= 0 && worst[each] > 0 ? excess[each] : -1000), 0);
  const queue = open.filter((game) => urgency(game) > -2000).sort((a, b) => urgency(b) - urgency(a));
  let steps = 0;

  function canHappen(at, over) {
    if (over > spare) return false;
    if (at === queue.length || ++steps > MOST_STEPS) return true;
    const { sides: [white, black], costs } = queue[at];
    const [a, b] = [excess[white], excess[black]];
    const strain = (cost) => Math.max(a > 0 ? -Infinity : a + cost[0], b > 0 ? -Infinity : b + cost[1], -1e6);
    const found = [...costs].sort((x, y) => strain(x) - strain(y)).some((cost) => {
      [excess[white], excess[black]] = [a + cost[0], b + cost[1]];
      return canHappen(at + 1, over + (a <= 0 && excess[white] > 0) + (b <= 0 && excess[black] > 0));
    });
    [excess[white], excess[black]] = [a, b];
    return found;
  }

  return !canHappen(0, excess.filter((each) => each > 0).length);
}
