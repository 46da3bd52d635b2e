// The odds under a reader's picks, from tournaments that were simulated beforehand. Each set of them is a row of bits.
//
// The picks that matter most are met exactly, by keeping only the tournaments that agree, for as long as enough are
// left. Each further pick then changes the odds as it would by itself, and the stated error grows with that change.
function oddsGiven({ kept }, goal) {
  const FEWEST_LEFT = 300;
  const { count, race } = kept;
  const unpacked = (text) => new Uint32Array(Uint8Array.from(atob(text), (each) => each.charCodeAt(0)).buffer);
  const everything = new Uint32Array(count / 32).fill(~0);
  const hopefuls = Object.keys(kept.reached[goal.name]).map(Number);
  const reached = hopefuls.map((player) => unpacked(kept.reached[goal.name][player]));

  function inBoth(one, other) {
    let total = 0;
    for (let at = 0; at < one.length; at++) {
      let bits = one[at] & other[at];
      bits -= (bits >>> 1) & 0x55555555;
      bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
      total += Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
    }
    return total;
  }

  const timesReached = (some) => reached.map((own) => inBoth(own, some));
  const inAll = timesReached(everything);
  const logit = (p) => Math.log(p / (1 - p));
  const logistic = (x) => 1 / (1 + Math.exp(-x));

  // What one result does by itself to each player's log odds. A change that luck could explain counts for little.
  const effects = new Map();
  function effectOf(game, pick) {
    if (effects.has(game + pick)) return effects.get(game + pick);
    const [wins, losses] = kept.results[game].map(unpacked);
    const agreeing = { w: wins, b: losses }[pick] ?? wins.map((bits, at) => ~(bits | losses[at]));
    const size = inBoth(agreeing, everything), times = timesReached(agreeing);
    let weight = 0;
    const shifts = times.map((own, at) => {
      const before = (inAll[at] + 0.5) / (count + 1), after = (own + before) / (size + 1);
      const z2 = ((after - before) ** 2 * size) / (before * (1 - before)), trust = z2 ** 2 / (z2 ** 2 + 25);
      weight += trust * Math.abs(after - before);
      return trust * (logit(after) - logit(before));
    });
    return effects.set(game + pick, { agreeing, size, shifts, weight }).get(game + pick);
  }

  // So many places are still given out, however the odds were shifted.
  function withTotal(logits, total) {
    let low = -40, high = 40;
    for (let step = 0; step < 40; step++) {
      const middle = (low + high) / 2;
      logits.reduce((sum, each) => sum + logistic(each + middle), 0) > total ? (high = middle) : (low = middle);
    }
    return logits.map((each) => logistic(each + low));
  }

  function estimate(picked) {
    let left = everything, size = count;
    const rest = [];
    for (const effect of picked.sort((a, b) => b.weight - a.weight)) {
      const agreeing = inBoth(left, effect.agreeing);
      const isWorthIt = effect.weight > 0.004 || agreeing > 10 * FEWEST_LEFT;
      if (agreeing < (left === everything ? FEWEST_LEFT / 10 : FEWEST_LEFT) || !isWorthIt) rest.push(effect);
      else [left, size] = [left.map((bits, at) => bits & effect.agreeing[at]), agreeing];
    }
    const times = timesReached(left), exact = times.map((own) => own / size);
    const noise = (p, own) => p * (1 - p) * Math.sqrt(1 / Math.max(own, 1) + 1 / Math.max(size - own, 1));
    if (!rest.length) return { odds: exact, error: Math.max(1 / size, ...exact.map((p, at) => noise(p, times[at]))) };

    const logits = times.map((own, at) => {
      const before = (inAll[at] + 0.5) / (count + 1);
      return rest.reduce((sum, { shifts }) => sum + shifts[at], logit((own + before) / (size + 1)));
    });
    const odds = goal.places ? withTotal(logits, goal.places) : logits.map(logistic);
    const errors = odds.map((p, at) => noise(p, times[at]) + Math.abs(p - exact[at]) / 4);
    const unmeasured = rest.some((effect) => effect.size < FEWEST_LEFT / 10);
    return { odds, error: Math.max(1 / size, ...errors), isStrained: unmeasured };
  }

  function statusOnPoints(picks, player, p) {
    if (!race || !goal.places || (p > 0.01 && p < 0.99)) return "";
    const isIn = p > 0.5;
    const outcomeOf = (game) => "wdb".indexOf(picks[game.pick] || "?");
    const allowed = race.games.map((game) => game.ways.filter((way) => [-1, race.ways[way].outcome].includes(outcomeOf(game))));
    // The rounds that are not yet paired go against the claim, and whoever is passed over takes no place.
    const winsTheRest = (each) => (isIn ? each !== player : each === player);
    const points = race.points.map((own, each) => own + (winsTheRest(each) ? race.unpaired[each] : 0));
    for (const each of kept.passedOver[goal.name]) points[each] = -1e5;
    return isProved({ ...race, points }, allowed, goal.places, player, isIn) ? (isIn ? "clinched" : "eliminated") : "";
  }

  return function* (picks) {
    const { odds, ...doubt } = estimate(kept.results.flatMap((_, game) => (picks[game] ? [effectOf(game, picks[game])] : [])));
    const chances = goal.chances.map(() => 0), statuses = new Map();
    hopefuls.forEach((player, at) => (chances[player] = odds[at]));
    const answer = { ...doubt, chances };
    yield { ...answer, statusOf: () => "" }; // proofs take longer
    yield {
      ...answer,
      statusOf: (player) => statuses.get(player) ?? statuses.set(player, statusOnPoints(picks, player, chances[player])).get(player),
    };
  };
}
