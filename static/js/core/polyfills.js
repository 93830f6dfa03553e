// iOS 15.0 to 15.3 lack these few features, which the pages and Plotly use.

(function () {
  /**
   * @param {object} owner
   * @param {string} name
   * @param {(this: any, ...values: any[]) => unknown} value
   */
  function supply(owner, name, value) {
    if (!(name in owner)) Object.defineProperty(owner, name, { value, writable: true, configurable: true });
  }

  for (const { prototype } of [Array, String]) {
    supply(prototype, "at", function (index) {
      return this[index < 0 ? this.length + index : index];
    });
  }
  supply(Object, "hasOwn", (object, name) => Object.prototype.hasOwnProperty.call(object, name));
  // The pages clone nothing but JSON.
  supply(window, "structuredClone", (value) => JSON.parse(JSON.stringify(value)));
  supply(AbortSignal.prototype, "throwIfAborted", function () {
    if (this.aborted) throw new DOMException("The work was abandoned.", "AbortError");
  });

  // Without <dialog>, the style sheet lays the element over the page while it has `open`.
  for (const dialog of document.querySelectorAll("dialog")) {
    supply(dialog, "showModal", () => {
      dialog.setAttribute("open", "");
      dialog.querySelector("button")?.focus();
    });
    supply(dialog, "close", () => {
      dialog.removeAttribute("open");
      dialog.dispatchEvent(new Event("close"));
    });
  }
})();
