// A page on disk may not fetch itself, but it may load itself in a frame. That copy reports its stamp and stops.
(() => {
  const stamp = document.documentElement.dataset.stamp;
  if (new URLSearchParams(location.search).has("probe")) {
    parent.postMessage({ stamp }, "*");
    return window.stop();
  }
  const SECONDS = location.protocol === "file:" ? 3 : 20;
  const folds = () => [...document.querySelectorAll("details")];
  const nameOf = (details) => `${details.closest("section")?.id} ${details.firstElementChild.firstChild.textContent}`;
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
    history.replaceState({ open: folds().filter((each) => each.open).map(nameOf), scrollY, id, name, value }, "");
    location.reload();
  });

  addEventListener("load", () => {
    const place = history.state;
    if (!place?.open) return;
    folds().forEach((details) => (details.open ||= place.open.includes(nameOf(details))));
    const inputs = [...document.getElementsByName(place.name)];
    (document.getElementById(place.id) ?? inputs.find((input) => input.value === place.value))?.focus({ preventScroll: true });
    scrollTo(0, place.scrollY);
    history.replaceState(null, "");
  });
})();
