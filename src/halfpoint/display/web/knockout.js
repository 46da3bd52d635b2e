// The odds under a reader's picks in a bracket: each player's chance against each other one is carried up it.
function oddsGiven(data, { places, chances: withoutPicks }) {
  const { slots, stillIn, beats, hasThird, sims } = dataOf("bracket-data");
  const LEAST_ERROR = 0.012; // what a win says of a player's form depends a little on whom they beat
  const rowOf = new Map(stillIn.map((player, row) => [player, row]));

  function chanceToBeat(player, opponent) {
    const [own, other] = [rowOf.get(player), rowOf.get(opponent)];
    return own > other ? beats[own][other] / 1000 : 1 - beats[other][own] / 1000;
  }

  // Each side maps those who may be there to the chance of it. Returns the same for the winner and the loser.
  function meet(upper, lower, winnerOf, chanceOf) {
    if (!upper.size || !lower.size) return [upper.size ? upper : lower, new Map()];
    const winners = new Map(), losers = new Map();
    const add = (to, player, p) => p > 0 && to.set(player, (to.get(player) ?? 0) + p);
    for (const [one, isThere] of upper) {
      for (const [other, isThereToo] of lower) {
        const winner = winnerOf(one, other), both = isThere * isThereToo;
        const p = winner === null ? chanceOf(one, other) : Number(winner === one);
        add(winners, one, both * p), add(winners, other, both * (1 - p));
        add(losers, one, both * (1 - p)), add(losers, other, both * p);
      }
    }
    return [winners, losers];
  }

  // Those who go out at one stage share its places.
  function playOut(winnerOf, chanceOf) {
    const chances = withoutPicks.map((p, player) => (slots.includes(player) ? 0 : p));
    const award = (players, best, sharers) => {
      const share = Math.min(Math.max((places - best + 1) / sharers, 0), 1);
      players.forEach((p, player) => (chances[player] += p * share));
    };
    let sides = slots.map((player) => new Map(player < 0 ? [] : [[player, 1]]));
    while (sides.length > 1) {
      const matches = sides.flatMap((side, at) => (at % 2 ? [] : [meet(side, sides[at + 1], winnerOf, chanceOf)]));
      const losers = matches.map(([, own]) => own);
      if (losers.length === 2 && hasThird) meet(...losers, winnerOf, chanceOf).forEach((own, at) => award(own, 3 + at, 1));
      else losers.forEach((own) => award(own, matches.length + 1, losers.filter((each) => each.size).length));
      sides = matches.map(([own]) => own);
    }
    award(sides[0], 1, 1);
    return chances;
  }

  function* answersTo({ winnerOf, picked }) {
    const ofEach = picked.map(([winner, loser]) => chanceToBeat(winner, loser));
    const rarest = Math.min(...ofEach), ifAllWereEven = playOut(winnerOf, () => 0.5);
    // A player's later chances were measured in the tournaments in which they came that far.
    const runs = picked.map(([winner]) => picked.reduce((p, [each], at) => (each === winner ? p * ofEach[at] : p), 1));
    const seen = sims * Math.min(...runs), isSettled = (p) => p < 1e-100 || p > 1 - 1e-14;
    const chances = playOut(winnerOf, chanceToBeat);
    const isOut = (player) => slots.includes(player) && ifAllWereEven[player] === 0;
    yield {
      chance: ofEach.reduce((a, b) => a * b),
      error: chances.every(isSettled) ? 0 : LEAST_ERROR + 0.5 / Math.sqrt(seen + 10),
      isStrained: rarest < 0.01 || seen < 100,
      chances,
      statusOf: (player) => (isOut(player) ? "eliminated" : ifAllWereEven[player] > 1 - 1e-14 ? "clinched" : ""),
    };
  }
  return Object.assign(answersTo, { chanceToBeat });
}
