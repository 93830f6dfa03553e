// This script is written into report.html, after Plotly.
const lines = { gridcolor: "#e8eaee", zerolinecolor: "#b9bec8" };
const template = {
  layout: {
    font: { family: getComputedStyle(document.body).fontFamily, size: 14, color: "#1d2330" },
    margin: { t: 30, r: 20, b: 50, l: 60 },
    legend: { orientation: "h", yref: "container", y: 0, yanchor: "bottom" },
    xaxis: lines,
    yaxis: lines,
  },
};
const [boxes, offers] = [document.querySelectorAll(".chart"), document.querySelectorAll(".faded")];
/** @type {Plotly.Figure[]} */
const figures = JSON.parse(document.getElementById("figures")?.textContent ?? "");
figures.forEach(({ data, layout }, place) => {
  const height = (layout.height ?? 460) + 80;
  const config = { responsive: true, displaylogo: false, showSendToCloud: false };
  const [offer, tick] = [offers[place], offers[place].querySelector("input")];
  const draw = () => {
    // As on the lab's page, the series that the finding does not speak of are faded.
    const shown = data.map((trace) => (trace.meta?.recedes && !tick?.checked ? { ...trace, opacity: 0.4 } : trace));
    Plotly.newPlot(boxes[place], shown, { ...layout, height, template }, config);
  };
  offer.toggleAttribute("hidden", !data.some(({ meta }) => meta?.recedes));
  offer.addEventListener("change", draw);
  draw();
});
