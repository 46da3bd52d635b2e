// All that a reader chooses is kept in the address, and the page is drawn from that alone. So a link, a reload and
// Back all show the same thing.
const byId = (id) => document.getElementById(id);
const dataOf = (id) => JSON.parse(byId(id).textContent);
const address = {
  listeners: [],
  choices: new URLSearchParams(location.hash.slice(1)),
  get: (key) => address.choices.get(key) ?? "",
  set(key, value) {
    value ? address.choices.set(key, value) : address.choices.delete(key);
    try {
      history.replaceState(null, "", `#${address.choices}`);
    } catch {
      // A sandboxed frame may not change its address. The page works all the same.
    }
    address.tell();
  },
  tell: () => address.listeners.forEach((listener) => listener()),
  follow(listener) {
    address.listeners.push(listener);
    listener();
  },
};
for (const moment of ["hashchange", "pageshow"]) {
  addEventListener(moment, () => {
    address.choices = new URLSearchParams(location.hash.slice(1));
    address.tell();
  });
}
for (const link of document.querySelectorAll("nav a, a.jump")) {
  link.addEventListener("click", (event) => {
    const heading = byId(`${link.hash.slice(1)}-heading`);
    event.preventDefault(); // which would replace the choices in the address
    heading.scrollIntoView();
    heading.focus({ preventScroll: true });
  });
}
