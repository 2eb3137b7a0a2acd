// Draws the time chart. Served listings far outnumber refusals, so each has an axis of its own.

import uPlot from "./uPlot.esm.js";

const HEIGHT = 230;
const WHOLE_STEPS = [0, 1, 2, 3, 4, 5, 6, 7, 8].flatMap((power) => [1, 2, 5].map((digit) => digit * 10 ** power));
const box = document.getElementById("chart");
const compact = new Intl.NumberFormat("en", { notation: "compact" });
let chart;

const style = (name) => getComputedStyle(box).getPropertyValue(name).trim();
const colour = (name, alpha = "") => () => style(name) + alpha;

// With no point under the cursor, the legend shows the period's totals.
const valueOrTotal = (plot, value, series, index) =>
  (index == null ? plot.data[series].reduce((sum, each) => sum + each, 0) : value).toLocaleString("en");

function bars(label, name, align) {
  return {
    label,
    scale: "queries",
    stroke: colour(name),
    fill: colour(name),
    width: 0,
    points: { show: false },
    paths: uPlot.paths.bars({ size: [0.42, 14], align }),
    value: valueOrTotal,
  };
}

function axis(options) {
  return { stroke: colour("--muted"), font: `11px ${style("font-family")}`, ticks: { show: false }, grid: { show: false }, ...options };
}

function countAxis(label, options) {
  const values = (plot, splits) => splits.map(compact.format);
  return axis({ label, labelFont: `11px ${style("font-family")}`, labelSize: 14, incrs: WHOLE_STEPS, size: 40, values, ...options });
}

function create(data) {
  const fromZero = { range: (plot, least, most) => [0, Math.max(4, most * 1.1)] };
  const step = data[0][1] - data[0][0];
  const when = (plot, time) => (time == null ? "whole period" : new Date(time * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }));
  return new uPlot(
    {
      width: box.clientWidth,
      height: HEIGHT,
      cursor: { y: false, drag: { x: false } },
      scales: { x: { range: (plot, first, last) => [first - step / 2, last + step / 2] }, y: fromZero, queries: fromZero },
      axes: [
        axis({ space: 70 }),
        countAxis("listings served", { grid: { stroke: colour("--line"), width: 1 } }),
        countAxis("queries refused", { scale: "queries", side: 1 }),
      ],
      series: [
        { label: "Time", value: when },
        { label: "Served", stroke: colour("--served"), fill: colour("--served", "22"), width: 1.5, points: { show: false }, value: valueOrTotal },
        bars("Refused", "--refused", -1),
        bars("Would be refused", "--would-refuse", 1),
      ],
    },
    data,
    box,
  );
}

function draw() {
  const source = document.querySelector("#chart-data data");
  box.hidden = !source;
  if (source && chart) {
    chart.setData(JSON.parse(source.value));
  } else if (source) {
    chart = create(JSON.parse(source.value));
  }
}

draw();
document.addEventListener("refreshed", draw);
new ResizeObserver(() => box.clientWidth && chart?.setSize({ width: box.clientWidth, height: HEIGHT })).observe(box);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => chart?.redraw(false, true));
