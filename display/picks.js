// Each scenario is one combination of results: its chance, the variance of that, and each player's share of it.
(() => {
  const form = document.getElementById("picks");
  const note = document.getElementById("picked");
  const scenarios = JSON.parse(document.getElementById("scenarios").textContent);
  const rows = [...form.querySelectorAll("[data-player]")].map((row) => {
    const bar = row.querySelector("span"), chance = row.querySelector(".chance");
    return { bar, chance, width: bar.style.width, text: chance.textContent };
  });
  const ANY = 3;
  const percent = (p) => (p < 0.005 ? "<0.5%" : p > 0.995 ? ">99.5%" : `${Math.round(100 * p)}%`);

  function update() {
    const picks = [...form.querySelectorAll("input:checked")].map((input) => Number(input.value));
    const fits = (number) =>
      picks.every((pick, game) => pick === ANY || Math.floor(number / 3 ** (picks.length - 1 - game)) % 3 === pick);
    const chosen = scenarios.filter((_, number) => fits(number));
    const total = (column) => chosen.reduce((sum, scenario) => sum + scenario[column], 0);
    const untouched = picks.every((pick) => pick === ANY), chance = total(0);
    rows.forEach((row, player) => {
      const p = total(player + 2) / chance;
      const settled = untouched || !chance || /^[a-z]/.test(row.text); // eliminated or clinched already
      row.bar.style.width = settled ? row.width : `${100 * p}%`;
      row.chance.textContent = settled ? row.text : percent(p);
    });
    const error = Math.max(1, Math.round((100 * Math.sqrt(total(1))) / chance));
    note.textContent = untouched
      ? "Pick a result to see the odds change."
      : chance
        ? `These picks have a chance of ${percent(chance)}. The odds are simulated, and good to about ±${error}.`
        : "The model gives these picks no chance, so the odds are shown unchanged.";
  }
  form.addEventListener("change", update);
  update();
})();
