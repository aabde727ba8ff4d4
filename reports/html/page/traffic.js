// The timeline's charts: throughput, latency and lag.
"use strict";

const pixelsPerPoint = 5;
const fewestPoints = 30;
/** With fewer, an even rate would look like a saw. */
const recordsPerPoint = 12;
const sentPerInterval =
  data.traffic.intervals.reduce((all, [sent]) => all + sent, 0) / (data.duration / data.traffic.width);

/** Adds up `intervals`, which start at `from`. Latencies become counts by bucket. */
function sumOf(intervals, from) {
  const seconds = intervals.length * data.traffic.width;
  const sum = { from, to: from + seconds, rates: [0, 0, 0, 0], latencies: [[], []], lags: [] };
  for (const [sent, acked, failed, consumed, ack, endToEnd, lags] of intervals) {
    [sent, acked, failed, consumed].forEach((count, which) => (sum.rates[which] += count / seconds));
    [ack, endToEnd].forEach((pairs, which) => {
      const counts = sum.latencies[which];
      for (let at = 0; at < pairs.length; at += 2) {
        counts[pairs[at]] = (counts[pairs[at]] ?? 0) + pairs[at + 1];
      }
    });
    lags.forEach((lag, group) => (sum.lags[group] = Math.max(sum.lags[group] ?? 0, lag)));
  }
  return sum;
}

/** As many sums as `width` has room for. Their bounds stay where they are while the view pans. */
function sumsIn(view, width) {
  const { intervals, width: seconds } = data.traffic;
  const inView = view.length / seconds;
  const smooth = Math.min(recordsPerPoint / sentPerInterval, inView / fewestPoints);
  const step = Math.round(Math.max(1, (inView / width) * pixelsPerPoint, smooth));
  const end = Math.min(intervals.length, view.to / seconds + step);
  const sums = [];
  for (let at = Math.floor(view.from / seconds / step) * step; at < end; at += step) {
    sums.push(sumOf(intervals.slice(at, at + step), at * seconds));
  }
  return sums;
}

/** In milliseconds: the middle of the bucket that holds it. Null if there are no `counts`. */
function percentile(counts, share) {
  let rest = Math.ceil(share * counts.reduce((all, count) => all + count, 0));
  if (rest === 0) return null;
  const bucket = counts.findIndex((count) => (rest -= count ?? 0) <= 0);
  return 2 ** ((bucket + 0.5) / data.traffic.bucketsPerDoubling) / 1000;
}

const shortNumber = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

const countAxis = {
  beginAtZero: true,
  ticks: { maxTicksLimit: 4, precision: 0, callback: (value) => shortNumber.format(value) },
};

/** A backlog clears in a burst, which would flatten all the rest. The cursor still reads it. */
const rateAxis = {
  ...countAxis,
  afterDataLimits(axis) {
    const sent = axis.chart.data.datasets.find(({ label }) => label === "sent")?.data ?? [];
    const most = Math.max(0, ...sent.map(({ y }) => y));
    // Each group consumes what was sent.
    if (most > 0) axis.max = Math.min(axis.max, (2 + data.traffic.groups.length) * most);
  },
};

/** From one power of ten to another, with at most four steps between them. */
const latencyAxis = {
  type: "logarithmic",
  ticks: { callback: millisText, autoSkip: false },
  afterDataLimits(axis) {
    axis.min = 10 ** Math.floor(Math.log10(axis.min));
    axis.max = Math.max(10 ** Math.ceil(Math.log10(axis.max)), 10 * axis.min);
  },
  afterBuildTicks(axis) {
    const [low, high] = [axis.min, axis.max].map((value) => Math.round(Math.log10(value)));
    const step = Math.ceil((high - low) / 4);
    axis.ticks = [];
    for (let power = low; power <= high; power += step) axis.ticks.push({ value: 10 ** power });
  },
};

class TrafficChart {
  /** Each of `series` has a `name`, a `hue`, and `of`, which takes its value from a sum. */
  constructor(title, axis, format, series) {
    Object.assign(this, { format, series });
    this.values = series.map(() => element("output", { ariaLive: "off" }));
    const keys = series.map(({ name, hue, dashed }, index) => {
      const line = element("i", { className: dashed ? "line dashed" : "line" });
      line.style.color = `var(--${hue})`;
      return element("span", {}, line, name, this.values[index]);
    });
    const canvas = element("canvas", { role: "img", ariaLabel: title });
    this.root = element("div", {},
      element("div", { className: "legend" }, element("b", {}, title), ...keys),
      element("div", { className: "canvas" }, canvas));
    this.chart = new Chart(canvas, {
      type: "line",
      data: { datasets: series.map(lineOf) },
      options: trafficOptions(axis),
    });
  }

  draw(view, sums) {
    Object.assign(this.chart.options.scales.x, { min: view.from, max: view.to });
    this.series.forEach(({ of }, index) => {
      this.chart.data.datasets[index].data = sums.map((sum) => ({ x: (sum.from + sum.to) / 2, y: of(sum) }));
    });
    this.chart.update();
  }

  /** Puts the values of `sum`, if there is one, beside the series' names. */
  read(sum) {
    this.series.forEach(({ of }, index) => {
      const value = sum ? of(sum) : null;
      this.values[index].textContent = value === null ? "" : this.format(value);
    });
  }
}

function lineOf({ name, hue, dashed }, index) {
  const alone = ({ dataset, dataIndex }) =>
    [-1, 1].every((side) => (dataset.data[dataIndex + side]?.y ?? null) === null);
  return {
    label: name,
    data: [],
    order: index,
    borderColor: colour(hue),
    backgroundColor: colour(hue),
    borderWidth: 1.5,
    borderDash: dashed ? [2, 2] : [],
    pointRadius: (point) => (alone(point) ? 1.5 : 0),
  };
}

/** The plotted area is exactly as wide as a lane's track. */
function trafficOptions(axis) {
  return {
    animation: false,
    events: [],
    maintainAspectRatio: false,
    layout: { autoPadding: false },
    plugins: { legend: { display: false } },
    scales: {
      x: { type: "linear", display: false },
      y: {
        ...axis,
        grid: axisColours.grid,
        ticks: { ...axisColours.ticks, ...axis.ticks, padding: 6, font: { size: 11 } },
        afterFit: (scale) => (scale.width = parseFloat(styleValue("gutter"))),
      },
    },
  };
}

/** Without the series, and the charts, that the run has nothing for. */
function makeTrafficCharts() {
  const rate = (name, hue, which) => ({ name, hue, of: (sum) => sum.rates[which] });
  const latencies = (name, hue, which) => [
    { name: `${name} p99`, hue, of: (sum) => percentile(sum.latencies[which], 0.99) },
    { name: "p50", hue, dashed: true, of: (sum) => percentile(sum.latencies[which], 0.5) },
  ];
  const hues = ["violet", "orange", "teal", "pink", "blue", "grey"];
  const lag = (name, group) => ({ name, hue: hues[group], of: (sum) => sum.lags[group] });
  const charts = [
    ["Records/s", rateAxis, amountText, [
      rate("acknowledged", "blue", 1),
      rate("consumed", "orange", 3),
      rate("failed", "bad", 2),
      { ...rate("sent", "grey", 0), dashed: true },
    ]],
    ["Latency", latencyAxis, millisText,
     [...latencies("ack", "blue", 0), ...latencies("end to end", "orange", 1)]],
    ["Lag in records", countAxis, amountText, data.traffic.groups.map(lag)],
  ];
  const whole = sumOf(data.traffic.intervals, 0);
  return charts.flatMap(([title, axis, format, series]) => {
    const present = series.filter(({ of }) => of(whole) > 0);
    return present.length > 0 ? [new TrafficChart(title, axis, format, present)] : [];
  });
}
