// A comparison: which columns its table shows, any figure against any other, and bars in the
// table's order.
"use strict";

const mostBars = 40;
const variantTable = document.querySelector("#variants table");
const figureTitles = data.figures.map(({ title }) => title);

function bytesText(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${amountText(bytes / 1000 ** power)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

const formatOf = (figure) =>
  ({ ms: millisText, bytes: bytesText, records: amountText })[data.figures[figure].unit];

function spreadText(variant, figure) {
  const [least, median, most] = variant.spreads[figure].map(formatOf(figure));
  return `${figureTitles[figure]} ${median}${least === most ? "" : ` (${least} – ${most})`}`;
}

function hueOf({ fails, unbeaten }) {
  if (fails) return "bad";
  return unbeaten ? "good" : "grey";
}

const medians = (figure) => data.variants.flatMap(({ spreads }) => spreads[figure]?.[1] ?? []);

/** The first of `keys` that tells the variants apart, or else any figure that is not `taken`. */
function tellingFigure(keys, taken = []) {
  const all = data.figures.map((_, figure) => figure).filter((figure) => !taken.includes(figure));
  const wanted = keys.flatMap((key) => all.filter((figure) => data.figures[figure].key === key));
  const varies = (figure) => Math.max(...medians(figure)) > 1.02 * Math.min(...medians(figure));
  return [...wanted, ...all].find(varies) ?? wanted[0] ?? all[0] ?? 0;
}

function figureAxis(figure) {
  const { title, moreIsBetter } = data.figures[figure];
  return {
    grid: axisColours.grid,
    ticks: { ...axisColours.ticks, callback: formatOf(figure), maxTicksLimit: 6, maxRotation: 0, padding: 6 },
    title: { display: true, color: styleValue("quiet"),
             text: `${title} (${moreIsBetter ? "more" : "less"} is better)` },
  };
}

/** Logarithmic, if the figure spans too much for a linear one. */
function scatterAxis(figure) {
  const [least, most] = [Math.min(...medians(figure)), Math.max(...medians(figure))];
  if (least > 0 && most > 50 * least) return { ...figureAxis(figure), type: "logarithmic" };
  const margin = (most - least) / 10 || most / 10 || 1;
  return { ...figureAxis(figure), suggestedMin: Math.max(0, least - margin), suggestedMax: most + margin };
}

function chartOptions(scales, describe) {
  const title = ([{ raw }]) => `#${raw.variant.number} ${raw.variant.label}`;
  const label = ({ raw }) => describe(raw.variant);
  return {
    scales,
    animation: false,
    maintainAspectRatio: false,
    plugins: { legend: { display: false }, tooltip: { displayColors: false, callbacks: { title, label } } },
  };
}

/** Numbers the points. Those that are too close for a label each share one, above the highest. */
const pointNumbers = {
  id: "numbers",
  afterDatasetsDraw(chart) {
    const clusters = [];
    chart.getDatasetMeta(0).data.forEach(({ x, y }, at) => {
      const { number } = chart.data.datasets[0].data[at].variant;
      const near = clusters.find((each) => Math.abs(each.x - x) < 36 && Math.abs(each.y - y) < 24);
      near?.numbers.push(number);
      if (near) near.y = Math.min(near.y, y);
      else clusters.push({ x, y, numbers: [number] });
    });
    chart.ctx.save();
    Object.assign(chart.ctx, { fillStyle: styleValue("ink"), textAlign: "center" });
    for (const { x, y, numbers } of clusters) {
      numbers.sort((one, other) => one - other);
      const text = `#${numbers.slice(0, 4).join(", ")}${numbers.length > 4 ? "…" : ""}`;
      chart.ctx.fillText(text, Math.min(x, chart.width - chart.ctx.measureText(text).width / 2), y - 9);
    }
    chart.ctx.restore();
  },
};

const whiskers = {
  id: "whiskers",
  afterDatasetsDraw(chart) {
    chart.ctx.save();
    chart.ctx.fillStyle = styleValue("ink");
    chart.getDatasetMeta(0).data.forEach(({ y }, at) => {
      const { spread } = chart.data.datasets[0].data[at];
      const [left, , right] = spread.map((value) => chart.scales.x.getPixelForValue(value));
      if (right - left < 2) return;
      chart.ctx.fillRect(left, y - 0.5, right - left, 1);
      for (const x of [left, right - 1]) chart.ctx.fillRect(x, y - 3, 1, 6);
    });
    chart.ctx.restore();
  },
};

function scatterChart([x, y]) {
  const points = data.variants
    .filter(({ spreads }) => spreads[x] && spreads[y])
    .sort((one, other) => other.unbeaten - one.unbeaten)
    .map((variant) => ({ variant, x: variant.spreads[x][1], y: variant.spreads[y][1] }));
  const dataset = {
    data: points,
    pointRadius: 5,
    pointHoverRadius: 7,
    pointStyle: points.map(({ variant }) => (variant.fails ? "rectRot" : "circle")),
    backgroundColor: points.map(({ variant }) => styleValue(hueOf(variant))),
  };
  const options = chartOptions({ x: scatterAxis(x), y: scatterAxis(y) },
                               (variant) => [spreadText(variant, x), spreadText(variant, y)]);
  options.layout = { padding: { top: 16, right: 12 } };
  return { type: "scatter", data: { datasets: [dataset] }, options, plugins: [pointNumbers] };
}

function barChart([figure], frame) {
  const byNumber = new Map(data.variants.map((variant) => [variant.number, variant]));
  const bars = [...variantTable.tBodies[0].rows]
    .map((row) => byNumber.get(Number(row.dataset.number)))
    .filter((variant) => variant?.spreads[figure])
    .slice(0, mostBars)
    .map((variant) => {
      const spread = variant.spreads[figure];
      const values = variant.values.join(" / ");
      const name = `#${variant.number}  ${values.length > 24 ? `${values.slice(0, 23)}…` : values}`;
      return { variant, spread, x: spread[1], y: name };
    });
  frame.style.height = `${64 + 20 * bars.length}px`;
  const scales = {
    x: { ...figureAxis(figure), suggestedMax: Math.max(...bars.map(({ spread }) => spread[2])) },
    y: { grid: { display: false }, ticks: { ...axisColours.ticks, autoSkip: false, crossAlign: "far" } },
  };
  const dataset = { data: bars, backgroundColor: bars.map(({ variant }) => styleValue(hueOf(variant))) };
  const options = chartOptions(scales, (variant) => spreadText(variant, figure));
  Object.assign(options, { indexAxis: "y", interaction: { mode: "nearest", axis: "y", intersect: false } });
  return { type: "bar", data: { datasets: [dataset] }, options, plugins: [whiskers] };
}

/** A chart of `figures`, with a drop-down list under each of `labels` to choose another. */
function addPanel(parent, labels, figures, configure) {
  const canvas = element("canvas", { role: "img", ariaLabel: "A chart of the table's figures" });
  const frame = element("div", { className: "canvas" }, canvas);
  const draw = () => {
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, configure(figures, frame));
  };
  const choosers = labels.map((label, which) =>
    chooser(label, figureTitles, figures[which], (figure) => {
      figures[which] = figure;
      draw();
    }));
  parent.append(element("div", { className: "card" },
                        element("div", { className: "toolbar" }, ...choosers), frame));
  draw();
  variantTable.addEventListener("sorted", draw);
  onSchemeChange(draw);
}

function comparisonLegend() {
  const meanings = { good: "unbeaten", grey: "beaten", bad: "fails a check, or misses expect" };
  const keys = Object.entries(meanings).map(([hue, meaning]) => {
    const swatch = element("i");
    swatch.style.background = `var(--${hue})`;
    return element("span", {}, swatch, meaning);
  });
  const cut = data.variants.length > mostBars ? ` Bars are of the table's first ${mostBars} rows.` : "";
  return element("div", { className: "legend quiet" }, ...keys,
                 element("span", {}, `A whisker is the range of the seeds.${cut}`));
}

/** Leaves in the table the figures that are `wanted`. */
function showColumns(wanted) {
  const [sectionRow, titleRow] = variantTable.tHead.rows;
  const first = titleRow.querySelector(".number").cellIndex;
  for (const row of [titleRow, ...variantTable.tBodies[0].rows]) {
    data.figures.forEach((figure, at) => row.cells[first + at]?.toggleAttribute("hidden", !wanted(figure)));
  }
  const shown = data.figures.filter(wanted);
  for (const heading of sectionRow.querySelectorAll("th")) {
    heading.colSpan = shown.filter(({ section }) => section === heading.textContent).length;
    heading.hidden = !shown.some(({ section }) => section === heading.textContent);
  }
  for (const cell of variantTable.querySelectorAll("tbody [colspan]")) cell.colSpan = shown.length + 4;
}

/** All the figures together are wider than a window. */
function columnChooser() {
  const main = ["records_per_s", "steady_ack_p99_ms", "under_faults_ack_p99_ms", "lost", "unavailable_ms"];
  const views = new Map([
    ["the main figures", ({ key }) => main.includes(key)],
    [`all ${data.figures.length} figures`, () => true],
    ...data.figures.map(({ section }) => [section, (figure) => figure.section === section]),
  ]);
  const choose = (view) => showColumns([...views.values()][view]);
  choose(0);
  return element("div", { className: "toolbar" }, chooser("Show", [...views.keys()], 0, choose));
}

variantTable.parentNode.before(columnChooser());

const scatter = element("div", { className: "scatter" });
const panels = element("div", { className: "panels" });
document.getElementById("charts").append(comparisonLegend(), scatter, panels);

const across = tellingFigure(["records_per_s", "steady_ack_p50_ms"]);
const up = tellingFigure(["lost", "unavailable_ms", "steady_ack_p99_ms"], [across]);
addPanel(scatter, ["Across", "Up"], [across, up], scatterChart);

const barred = [];
for (const key of ["records_per_s", "steady_ack_p99_ms", "unavailable_ms", "lost"]) {
  barred.push(tellingFigure([key, "under_faults_ack_p99_ms", "network_bytes", "disk_bytes"], barred));
  addPanel(panels, ["Bars of"], [barred.at(-1)], barChart);
}
