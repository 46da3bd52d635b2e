// Who takes the first `places`, as tournament/ranking/ decides it. Only the tie that straddles the last of them matters.
function ranking(replay, places, random) {
  const { games, ways, win, ratings, stages, fast } = replay;
  const cards = replay.cards.map((card) => card.map((slot) => ({ ...slot })));
  const everyone = cards.map((_, player) => player);
  const order = replay.playoffFirst ? ["play-off", ...replay.tiebreaks] : [...replay.tiebreaks, "play-off"];
  const strengths = fast && atob(fast.strengths);
  const playedOff = new Set();
  const sum = (slots, of) => slots.reduce((total, slot) => total + of(slot), 0);
  let points, draw;

  const opposition = (slot) => (slot.opponent < 0 ? 0 : points[slot.opponent]);
  function averageRating(card, cut) {
    const met = card.filter((slot) => slot.played).map((slot) => (ratings ? ratings[slot.opponent] : 0));
    const count = Math.max(met.length - cut, 1), total = sum(met, Number) - (cut && met.length ? Math.min(...met) : 0);
    return Math.floor((2 * total + count) / (2 * count));
  }
  const most = win * Math.max(...cards.map((card) => card.length));
  const TIEBREAKS = {
    wins: (card) => sum(card, (slot) => slot.score === win),
    "games-won": (card) => sum(card, (slot) => slot.score === win && slot.played),
    "black-games": (card) => sum(card, (slot) => slot.black && slot.played && replay.hasColours),
    "black-wins": (card) => sum(card, (slot) => slot.score === win && slot.black && slot.played && replay.hasColours),
    "sonneborn-berger": (card) => sum(card, (slot) => slot.score * opposition(slot)),
    koya: (card) => sum(card, (slot) => (slot.opponent >= 0 && 2 * opposition(slot) >= most ? slot.score : 0)),
    buchholz: (card) => sum(card, opposition),
    "buchholz-cut-1": (card) => sum(card, opposition) - Math.min(...card.map(opposition)),
    "average-rating": (card) => averageRating(card, 0),
    "average-rating-cut-1": (card) => averageRating(card, 1),
    "title-holder": (card) => Number(card === cards[replay.holder]),
  };

  // The mean of each pair's games. 55,440 divides by any number of them up to twelve.
  function miniTable(player, level) {
    const meetings = level.map((other) => cards[player].filter((slot) => slot.opponent === other));
    return Math.round(55440 * sum(meetings, (slots) => (slots.length ? sum(slots, (slot) => slot.score) / slots.length : 0)));
  }

  // The chances of a win and of a draw in a play-off game: FastChess.chances, of tournament/simulation/fast_chess.py.
  function fastChances(stage, player, opponent) {
    const PER_ELO = Math.LN10 / 400;
    const strength = (own) => fast.step * strengths.charCodeAt(own * replay.draws + draw);
    const hasRapid = fast.rapid[player] !== null && fast.rapid[opponent] !== null;
    const gapAt = (slope) =>
      hasRapid ? fast.rapid[player] - fast.rapid[opponent] : (strength(player) - strength(opponent)) / (slope * PER_ELO);
    if (stage.draw_rate !== null) {
      const expected = 1 / (1 + Math.exp(-PER_ELO * gapAt(1)));
      const drawn = Math.min(stage.draw_rate * 4 * expected * (1 - expected), 2 * Math.min(expected, 1 - expected));
      return [expected - drawn / 2, drawn];
    }
    const { curve } = stage, gap = gapAt(fast.slope);
    const level = Math.min(Math.max((fast.ratings[player] + fast.ratings[opponent]) / 2, 1500), 2900);
    const usual = curve.draws + (curve.level * (level - 2700)) / 100;
    const styles = stage.style_carry * (fast.styles[player] + fast.styles[opponent]);
    const drawn = Math.exp(usual - curve.mismatch * Math.tanh(gap / 200) ** 2 + styles);
    const [asWhite, asBlack] = [curve.white_edge, -curve.white_edge].map((edge) => {
      const won = Math.exp((curve.slope * PER_ELO * (gap + edge) * (1 + Math.exp(usual) / 2)) / 2);
      return [won, drawn].map((weight) => weight / (won + drawn + 1 / won));
    });
    return [(asWhite[0] + asBlack[0]) / 2, (asWhite[1] + asBlack[1]) / 2];
  }

  function scoredStage(stage, left) {
    const halves = left.map(() => 0);
    for (let first = 0; first < left.length; first++) {
      for (let second = first + 1; second < left.length; second++) {
        const [won, drawn] = fastChances(stage, left[first], left[second]);
        for (let game = 0; game < (left.length === 2 ? stage.games : stage.cycles); game++) {
          const thrown = random(), own = (thrown < won) + (thrown < won + drawn);
          halves[first] += own;
          halves[second] += 2 - own;
        }
      }
    }
    return left.filter((_, at) => halves[at] === Math.max(...halves));
  }

  // Players queue by lot, and each winner goes to the back.
  function lastOneStanding(left, winnerOf) {
    const queue = left.map((player) => [random(), player]).sort((a, b) => a[0] - b[0]).map((lot) => lot[1]);
    while (queue.length > 1) queue.push(winnerOf(...queue.splice(0, 2)));
    return queue;
  }

  function decisiveGame(stage, first, second) {
    const [won, drawn] = fastChances(stage, first, second);
    return random() < (stage.decisive === "armageddon" ? won + drawn / 2 : won / (1 - drawn)) ? first : second;
  }

  function playStages([stage, ...later], left) {
    if (!stage || left.length === 1) return left;
    if (stage.knockout_from && left.length >= stage.knockout_from) {
      const byLot = (level) => level[Math.floor(random() * level.length)];
      return lastOneStanding(left, (...pair) => byLot(playStages([stage, ...later], pair)));
    }
    if (stage.decisive) return lastOneStanding(left, (...pair) => decisiveGame(stage, ...pair));
    return playStages(later, scoredStage(stage, left));
  }

  function playOff(level) {
    level.forEach((player) => playedOff.add(player));
    return playStages(stages, level);
  }

  function writeCards(ended) {
    games.forEach((game, at) => {
      const way = ways[ended[at]], first = cards[game.white][game.slots[0]], second = cards[game.black][game.slots[1]];
      first.score = way.score[0];
      second.score = way.score[1];
      second.black = !(first.black = way.swapped);
    });
  }

  // By these rules in turn: who is `sure` of the first `count` places, and who is still `level` for the rest of them.
  function leaders(field, count, rules, ended) {
    const sure = [];
    let level = field, isWritten = false;

    // Whoever is then sure of a place gets it, and `level` becomes the tie that is left. True if it was split.
    function split(valueOf) {
      const before = level, values = level.map(valueOf);
      for (let ceiling = Infinity; ; ) {
        let best = -Infinity;
        for (const value of values) if (value < ceiling && value > best) best = value;
        level = before.filter((_, at) => values[at] === best);
        if (sure.length + level.length > count) return level.length < before.length;
        sure.push(...level);
        ceiling = best;
        if (sure.length === count) return (level = []), false;
      }
    }

    split((player) => points[player]);
    for (const rule of rules) {
      if (!level.length) break;
      if (rule === "play-off") {
        const winners = !sure.length && stages.length ? playOff(inThePlayOff(level, ended)) : null;
        if (winners) split((player) => Number(winners.includes(player)));
        continue;
      }
      if (!isWritten) writeCards(ended);
      isWritten = true;
      if (rule === "direct-encounter") while (split((player, _, group) => miniTable(player, group)));
      else split((player) => TIEBREAKS[rule](cards[player]));
    }
    return { sure, level };
  }

  function inThePlayOff(tied, ended) {
    if (!replay.playoffPlayers || tied.length <= replay.playoffPlayers) return tied;
    const { sure, level } = leaders(tied, replay.playoffPlayers, replay.tiebreaks, ended);
    return [...sure, ...level];
  }

  function addShares(finalPoints, ended, ofDraw, shares) {
    points = finalPoints;
    draw = ofDraw;
    const { sure, level } = leaders(everyone, places, order, ended);
    for (const player of sure) shares[player]++;
    for (const player of level) shares[player] += (places - sure.length) / level.length;
  }

  return { addShares, playedOff };
}
