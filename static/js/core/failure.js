// This script shows a message when another script fails to load, to parse or to run. It is written
// in ES5 and is no module, so that it still runs in a browser that is too old for the rest.

(function () {
  function showMessage() {
    var message = document.getElementById("script-failure");
    if (message) message.hidden = false;
    document.documentElement.classList.add("broken");
  }

  /** @param {ErrorEvent} event */
  function onError(event) {
    // A module that cannot be fetched reports it on its script element. Plotly is no module, and
    // the page fetches it again by itself.
    if (event.target instanceof HTMLScriptElement) {
      if (event.target.type === "module") showMessage();
      return;
    }
    // Browser extensions and in-app browsers run scripts of their own, which are not under /static/.
    if (event.filename && event.filename.indexOf("/static/") >= 0) showMessage();
  }

  addEventListener("error", onError, true);
  addEventListener("unhandledrejection", function (event) {
    if (event.reason && event.reason.name !== "AbortError") showMessage();
  });
  if (!("noModule" in HTMLScriptElement.prototype)) showMessage();
})();
