{
  const chooser = byId("followed");
  const panels = [...document.querySelectorAll(".followed")];
  const names = [...chooser.options].map((option) => option.value);
  const usual = [...chooser.options].findIndex((option) => option.defaultSelected);
  chooser.addEventListener("change", () => address.set("follow", chooser.value));
  address.follow(() => {
    const chosen = names.indexOf(address.get("follow"));
    const shown = (chooser.selectedIndex = chosen < 0 ? usual : chosen);
    panels.forEach((panel, at) => (panel.hidden = at !== shown && !(chosen < 0 && "asked" in panel.dataset)));
    const isWanted = chosen >= 0 || "asked" in panels[shown].dataset;
    for (const mark of document.querySelectorAll("[data-name]")) {
      mark.classList.toggle("chosen", isWanted && mark.dataset.name === names[shown]);
    }
  });
}
