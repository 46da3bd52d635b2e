// A page on disk may not fetch itself, but it may load itself in a frame. That copy reports its stamp and stops.
(() => {
  const stamp = document.documentElement.dataset.stamp;
  if (new URLSearchParams(location.search).has("probe")) {
    parent.postMessage({ stamp }, "*");
    return window.stop();
  }
  const SECONDS = location.protocol === "file:" ? 3 : 20;
  const folds = () => [...document.querySelectorAll("details")];
  const nameOf = (details) => `${details.closest("section")?.id} ${details.firstElementChild.firstChild.textContent.replace(/\d+ more/, "")}`;
  let frame = null;

  setInterval(() => {
    if (document.hidden || !document.body) return;
    frame?.remove();
    frame = Object.assign(document.createElement("iframe"), { hidden: true, src: `?probe=${Date.now()}` });
    document.body.append(frame);
  }, 1000 * SECONDS);

  addEventListener("message", ({ source, data }) => {
    if (!frame || source !== frame.contentWindow || !data.stamp || data.stamp === stamp) return;
    // The picks are in the address, which a reload keeps. The reader's place goes with it, in the history's state.
    const { id, name, value } = document.activeElement;
    const isInView = (each) => each.checkVisibility() && each.getBoundingClientRect().bottom > 0 && each.getBoundingClientRect().top < innerHeight;
    const inView = [...document.querySelectorAll("fieldset[id], section[id]")].filter(isInView);
    const size = (each) => (each.matches("fieldset:focus-within") ? 0 : each.offsetHeight);
    const marks = inView.sort((a, b) => size(a) - size(b)).map((each) => [each.id, each.getBoundingClientRect().top]);
    const open = folds().filter((each) => each.open).map(nameOf);
    history.replaceState({ open, scrollY, marks, id, name, value, typed: document.getElementById("search")?.value }, "");
    history.scrollRestoration = "manual";
    location.reload();
  });

  addEventListener("load", () => {
    const place = history.state;
    if (!place?.open) return;
    folds().forEach((details) => (details.open ||= place.open.includes(nameOf(details))));
    const inputs = [...document.getElementsByName(place.name)];
    (document.getElementById(place.id) ?? inputs.find((input) => input.value === place.value))?.focus({ preventScroll: true });
    // What stands above may have grown or gone, so the place is kept by a game or a section that was in view.
    const [mark, top] = place.marks.find(([id]) => document.getElementById(id)?.checkVisibility()) ?? [];
    mark && place.scrollY ? scrollBy(0, document.getElementById(mark).getBoundingClientRect().top - top) : scrollTo(0, place.scrollY);
    if (place.typed) Object.assign(document.getElementById("search"), { value: place.typed }).dispatchEvent(new Event("input"));
    setTimeout(() => (history.scrollRestoration = "auto"), 1000); // any sooner, and the browser would undo that
    history.replaceState(null, "");
  });
})();
