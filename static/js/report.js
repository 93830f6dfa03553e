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
const boxes = document.querySelectorAll(".chart");
/** @type {Plotly.Figure[]} */
const figures = JSON.parse(document.getElementById("figures")?.textContent ?? "");
figures.forEach(({ data, layout }, place) => {
  const height = (layout.height ?? 460) + 80;
  const config = { responsive: true, displaylogo: false, showSendToCloud: false };
  Plotly.newPlot(boxes[place], data, { ...layout, height, template }, config);
});
