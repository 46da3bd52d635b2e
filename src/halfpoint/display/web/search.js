// Finds a player or a team by any part of the name, with or without its accents, and shows where they stand.
if (byId("search")) {
  const MOST_FOUND = 6;
  const entries = dataOf("search-data");
  const [box, found, card] = ["search", "found", "card"].map(byId);
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

  function matching(text) {
    const words = plain(text).split(/[\s,]+/).filter(Boolean);
    const having = (textOf) => entries.filter((entry) => words.every((word) => plain(textOf(entry)).includes(word)));
    return words.length ? [...new Set([...having(({ key, name }) => `${key} ${name}`), ...having(({ also }) => also)])] : [];
  }

  function choose({ key }) {
    box.value = "";
    found.replaceChildren();
    address.set("follow", key);
    card.focus({ preventScroll: true });
  }

  box.addEventListener("input", () => {
    const buttons = matching(box.value).slice(0, MOST_FOUND).map((entry) => {
      return Object.assign(element("button", entry.name), { type: "button", onclick: () => choose(entry) });
    });
    found.replaceChildren(...(buttons.length || !box.value.trim() ? buttons : ["Nobody here has that name."]));
  });
  box.addEventListener("keydown", ({ key }) => key === "Enter" && found.querySelector("button")?.click());
  address.follow(() => {
    const entry = entries.find(({ key }) => key === address.get("follow"));
    card.hidden = !entry;
    if (!entry) return;
    card.querySelector("h2").textContent = entry.name;
    card.querySelector("dl").replaceChildren(...entry.facts.map(([label, value]) => {
      const fact = element("div");
      fact.append(element("dt", label), element("dd", value));
      return fact;
    }));
  });
}
