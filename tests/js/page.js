// The little of a page that the scripts read as they load. `node --test` imports this first.

const data = { root: "", lang: "en", strings: {} };

globalThis.document = Object.assign(new EventTarget(), {
  hidden: false,
  getElementById: () => ({ textContent: JSON.stringify(data) }),
});
globalThis.addEventListener = () => {};
