// Plays the rest of a round-robin or a match, from the data of publish/page/replay.py. As --if does, it weights each
// posterior draw by the chance that it gave the picks, and plays each tournament under one draw.
function oddsGiven({ replay }, { places }) {
  const { games, ways, draws } = replay;
  const players = replay.points.length;
  const QUICK_WORK = 400000, MOST_SIMS = 200000, LEAST_SHARE = 0.25;
  const chances = unpacked(replay.chances, ways.length);
  const evidence = games.map((game) => game.evidence && unpacked(game.evidence, 3));
  const everyWay = ways.map((_, way) => way);
  const waysOf = (pick) => everyWay.filter((way) => !pick || ways[way].picks.includes(pick));

  // A byte for each way but the last: the arcsine of the root of its chance, given that no earlier one happened.
  function unpacked(text, count) {
    const bytes = atob(text);
    const shares = Array.from({ length: 256 }, (_, byte) => Math.sin((Math.PI * byte) / 510) ** 2);
    const table = new Float32Array((bytes.length / (count - 1)) * count);
    for (let from = 0, to = 0; from < bytes.length; ) {
      let left = 1;
      for (let way = 1; way < count; way++) left -= table[to++] = left * shares[bytes.charCodeAt(from++)];
      table[to++] = left < 1e-6 ? 0 : left;
    }
    return table;
  }

  function weighted(picks) {
    const logs = new Float64Array(draws), plain = new Float64Array(draws);
    picks.forEach((pick, game) => {
      if (!pick) return;
      const picked = waysOf(pick), outcome = ways[picked[0]].outcome;
      const alike = everyWay.filter((way) => ways[way].outcome === outcome);
      for (let draw = 0; draw < draws; draw++) {
        const at = (draw * games.length + game) * ways.length;
        let ofPick = 0, ofOutcome = 0;
        for (const way of picked) ofPick += chances[at + way];
        for (const way of alike) ofOutcome += chances[at + way];
        // An armageddon says nothing more of the players, and a game in play says what it would have at the start.
        logs[draw] += Math.log((evidence[game] ? evidence[game][3 * draw + outcome] : ofOutcome) + 1e-9);
        plain[draw] += Math.log(ofPick);
      }
    });
    const highest = logs.reduce((a, b) => Math.max(a, b));
    let sum = 0, squares = 0;
    const cumulative = logs.map((log) => {
      const weight = Math.exp(log - highest);
      squares += weight ** 2;
      return (sum += weight);
    });
    const chance = plain.reduce((total, log) => total + Math.exp(log), 0) / draws;
    return { cumulative: cumulative.map((upTo) => upTo / sum), effective: sum ** 2 / squares, chance };
  }

  // The golden ratio spreads any number of tournaments evenly over the weights.
  function drawFor(sim, cumulative) {
    const mark = (sim * 0.6180339887498949) % 1;
    let low = 0, high = draws - 1;
    while (low < high) {
      const middle = (low + high) >> 1;
      cumulative[middle] > mark ? (high = middle) : (low = middle + 1);
    }
    return low;
  }

  // Tommy Ettinger's Mulberry32, seeded so that a link always gives the same odds.
  function dice(state) {
    return () => {
      let mixed = Math.imul((state = (state + 0x6d2b79f5) | 0) ^ (state >>> 15), state | 1);
      mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
      return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
    };
  }

  return function* (picks) {
    const allowed = picks.map((pick, game) => waysOf(pick || games[game].already));
    const { cumulative, effective, chance } = weighted(picks);
    const random = dice(1886), ranker = ranking(replay, places, random);
    const ended = new Uint8Array(games.length), points = new Int32Array(players), shares = new Float64Array(players);
    const [white, black] = ["white", "black"].map((side) => Int32Array.from(games, (game) => game[side]));
    const [forWhite, forBlack] = [0, 1].map((side) => Int32Array.from(ways, (way) => way.score[side]));

    function play(sim) {
      const draw = drawFor(sim, cumulative);
      points.set(replay.points);
      for (let game = 0; game < games.length; game++) {
        const own = allowed[game], at = (draw * games.length + game) * ways.length;
        let left = own.length > 1 ? random() : 0, choice = 0;
        if (own.length < ways.length) {
          let total = 0;
          for (let each = 0; each < own.length; each++) total += chances[at + own[each]];
          left *= total;
        }
        while (choice < own.length - 1 && (left -= chances[at + own[choice]]) >= 0) choice++;
        const way = (ended[game] = own[choice]);
        points[white[game]] += forWhite[way];
        points[black[game]] += forBlack[way];
      }
      ranker.addShares(points, ended, draw, shares);
    }

    const byColour = replay.tiebreaks.some((name) => name.startsWith("black-"));
    const isFixed = allowed.every((own) => own.every((way) => forWhite[way] === forWhite[own[0]]) && (own.length === 1 || !byColour));
    const proofs = new Map();
    function statusOf(player, p) {
      if (p > 0 && p < 1 - 1e-9) return "";
      if (!proofs.has(player)) proofs.set(player, isProved(replay, allowed, places, player, p > 0));
      const isSettled = proofs.get(player) || (isFixed && !ranker.playedOff.has(player));
      return isSettled ? (p > 0 ? "clinched" : "eliminated") : "";
    }

    const atOnce = Math.ceil(QUICK_WORK / (games.length + 3 * players));
    for (let sims = 0; sims < MOST_SIMS; ) {
      for (const stop = sims + atOnce; sims < stop; sims++) play(sims);
      const odds = Array.from(shares, (share) => share / sims);
      const isExact = isFixed && !ranker.playedOff.size;
      // Few effective draws add to the error, by about a third of what as few tournaments would.
      const error = isExact ? 0 : Math.sqrt(1 / sims + (draws > 1 && !isFixed ? 0.1 / effective : 0)) / 2;
      const isStrained = !isFixed && effective < LEAST_SHARE * draws;
      yield { chance, error, isStrained, chances: odds, statusOf: (player) => statusOf(player, odds[player]) };
      if (isExact) return;
    }
  };
}
