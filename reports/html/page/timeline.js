// One time axis for the lanes and the charts, and the ways to move along it.
"use strict";

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** The stretch of time that is in view, in seconds. It always lies within the run. */
class View {
  constructor(from, to) {
    this.length = clamp(to - from, Math.min(0.001, data.end), data.end);
    this.from = clamp(from, 0, data.end - this.length);
    this.to = this.from + this.length;
  }

  share(time) {
    return clamp((time - this.from) / this.length, 0, 1);
  }

  zoomed(factor, centre) {
    return new View(centre - (centre - this.from) / factor, centre + (this.to - centre) / factor);
  }

  panned(share) {
    return new View(this.from + share * this.length, this.to + share * this.length);
  }

  /** Round times, at least 80 pixels apart. */
  ticks(width) {
    const least = (80 * this.length) / width;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = [1, 2, 5, 10].find((factor) => factor * power >= least) * power;
    const decimals = Math.max(0, -Math.floor(Math.log10(step)));
    const ticks = [];
    for (let count = Math.ceil(this.from / step); count * step < this.to; ++count) {
      ticks.push({ time: count * step, text: `${(count * step).toFixed(decimals)}s` });
    }
    return ticks;
  }
}

const wholeRun = new View(0, data.end);

class Timeline {
  view = wholeRun;
  /** A time, and a position among the lanes. Either may be null. */
  cursor = null;
  chosenLane = null;
  partition = null;
  everyLane = false;

  constructor(root) {
    const part = (className, tag = "div") => element(tag, { className });
    this.root = root;
    this.axes = [part("track"), part("track")];
    this.backdrop = part("backdrop");
    this.laneList = part("lanes");
    this.cursorLine = part("cursor", "i");
    this.selection = element("i", { className: "selection", hidden: true });
    this.tip = element("div", { className: "tip", role: "status" });
    this.charts = makeTrafficCharts();
    const [top, bottom] = this.axes.map((axis) =>
      element("nav", { className: "lane axis", ariaHidden: "true" }, part("name"), axis));
    root.append(this.backdrop, top, this.laneList, ...this.charts.map((chart) => chart.root), bottom,
                element("div", { className: "overlay" }, this.selection, this.cursorLine), this.tip);
  }

  get width() {
    return Math.max(1, this.backdrop.clientWidth);
  }

  timeAt(clientX) {
    const share = (clientX - this.backdrop.getBoundingClientRect().left) / this.width;
    return this.view.from + clamp(share, 0, 1) * this.view.length;
  }

  /** Places an element of the backdrop, the overlay or an axis. */
  place(mark, from, to) {
    mark.style.left = `${100 * this.view.share(from)}%`;
    if (to !== undefined) mark.style.right = `${100 * (1 - this.view.share(to))}%`;
    return mark;
  }

  arrange(changes) {
    Object.assign(this, changes, { chosenLane: null });
    this.lanes = makeLanes(this.partition, this.everyLane);
    this.laneList.replaceChildren(...this.lanes.map((lane) => lane.root), makeLaneLegend(this.lanes));
    this.show(this.view);
  }

  show(view) {
    this.view = view;
    const width = this.width;
    const ticks = view.ticks(width);
    for (const axis of this.axes) {
      const whole = ticks.filter(({ time, text }) => (1 - view.share(time)) * width > 8 * text.length);
      axis.replaceChildren(...whole.map(({ time, text }) => this.place(element("span", {}, text), time)));
    }
    const settling = element("i", { className: "settling", hidden: view.to <= data.duration });
    this.backdrop.replaceChildren(
      this.place(settling, data.duration, data.end),
      ...ticks.map(({ time }) => this.place(element("i", { className: "gridline" }), time)));
    for (const lane of this.lanes) lane.draw(view, width);
    this.sums = sumsIn(view, width);
    for (const chart of this.charts) chart.draw(view, this.sums);
    this.point(this.cursor, this.chosenLane);
    this.root.dispatchEvent(new Event("shown"));
  }

  point(time, lane) {
    const inView = time !== null && time >= this.view.from && time <= this.view.to;
    this.lanes[this.chosenLane]?.root.classList.remove("chosen");
    Object.assign(this, { cursor: inView ? time : null, chosenLane: lane });
    this.lanes[lane]?.root.classList.add("chosen");
    this.cursorLine.hidden = !inView;
    const sum = inView && this.sums.find(({ to }) => time < to);
    for (const chart of this.charts) chart.read(sum);
    this.tip.replaceChildren();
    if (!inView) return;
    this.place(this.cursorLine, time);
    this.showTip(time, this.lanes[lane]);
  }

  /** Under the lane, or without one under the lanes. */
  showTip(time, lane) {
    const lines = lane?.describe(time, (6 * this.view.length) / this.width) ?? [];
    this.tip.append(
      element("b", {}, lane ? `${lane.name} at ${timeText(time)}` : timeText(time)),
      ...lines.map(({ text, when }) => element("p", {}, `${text} `, element("small", {}, when))));
    const above = lane?.root ?? this.lanes.at(-1).root;
    const left = this.backdrop.offsetLeft + this.view.share(time) * this.width + 8;
    this.tip.style.left = `${clamp(left, 0, this.root.clientWidth - this.tip.offsetWidth)}px`;
    this.tip.style.top = `${above.offsetTop + above.offsetHeight + 2}px`;
  }

  zoom(factor) {
    this.show(this.view.zoomed(factor, this.cursor ?? this.view.from + this.view.length / 2));
  }

  pan(share) {
    this.show(this.view.panned(share));
  }

  /** By a hundredth of the view, which follows the cursor. */
  moveCursor(sign) {
    const from = this.cursor ?? (sign > 0 ? this.view.from : this.view.to);
    const time = clamp(from + (sign * this.view.length) / 100, 0, data.end);
    if (time < this.view.from || time > this.view.to) this.pan(sign / 4);
    this.point(time, this.chosenLane);
  }

  moveLane(sign) {
    const lane = clamp((this.chosenLane ?? -sign) + sign, 0, this.lanes.length - 1);
    this.point(this.cursor ?? this.view.from + this.view.length / 2, lane);
    this.lanes[lane].root.scrollIntoView({ block: "nearest" });
  }
}

function obeyPointer(timeline) {
  const { root, selection } = timeline;
  let pressedAt = null;
  const dragged = (event) => pressedAt !== null && Math.abs(event.clientX - pressedAt) > 4;
  const range = (event) =>
    [pressedAt, event.clientX].sort((one, other) => one - other).map((x) => timeline.timeAt(x));
  const release = () => {
    pressedAt = null;
    selection.hidden = true;
  };
  root.onpointermove = (event) => {
    const lane = timeline.lanes.findIndex((each) => each.root.contains(event.target));
    timeline.point(timeline.timeAt(event.clientX), lane < 0 ? null : lane);
    selection.hidden = !dragged(event);
    if (dragged(event)) timeline.place(selection, ...range(event));
  };
  root.onpointerdown = (event) => {
    if (event.button !== 0) return;
    root.onpointermove(event);
    pressedAt = event.clientX;
    root.setPointerCapture(event.pointerId);
  };
  root.onpointerup = (event) => {
    if (dragged(event)) timeline.show(new View(...range(event)));
    release();
  };
  root.onpointercancel = release;
  root.onmouseleave = () => timeline.point(null, null);
  root.ondblclick = () => timeline.show(wholeRun);
  // The wheel alone scrolls the page.
  root.onwheel = (event) => {
    const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (event.ctrlKey || event.metaKey) {
      timeline.zoom(2 ** clamp(-event.deltaY / 100, -0.5, 0.5));
    } else if (sideways) {
      timeline.pan((event.deltaX || event.deltaY) / timeline.width);
    } else {
      return;
    }
    event.preventDefault();
  };
}

function obeyKeys(timeline) {
  timeline.root.onkeydown = (event) => {
    const sideways = (sign) => (event.shiftKey ? timeline.pan(sign / 4) : timeline.moveCursor(sign));
    const action = {
      ArrowLeft: () => sideways(-1),
      ArrowRight: () => sideways(1),
      ArrowUp: () => timeline.moveLane(-1),
      ArrowDown: () => timeline.moveLane(1),
      "+": () => timeline.zoom(2),
      "=": () => timeline.zoom(2),
      "-": () => timeline.zoom(1 / 2),
      0: () => timeline.show(wholeRun),
      Escape: () => timeline.point(null, null),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
}

function fillToolbar(timeline) {
  const button = (text, title, onclick) => element("button", { title, ariaLabel: title, onclick }, text);
  const range = element("output", { id: "range", className: "quiet" });
  const partitions = [null, ...data.partitions];
  const partition = chooser("Leaders and ISR of", partitions.map((each) => each?.name ?? "all partitions"),
                            0, (index) => timeline.arrange({ partition: partitions[index] }));
  const everyLane = element("input", { type: "checkbox" });
  everyLane.onchange = () => timeline.arrange({ everyLane: everyLane.checked });
  document.getElementById("toolbar").append(
    element("div", {},
      button("+", "Zoom in", () => timeline.zoom(2)),
      button("−", "Zoom out", () => timeline.zoom(1 / 2)),
      button("←", "Earlier", () => timeline.pan(-1 / 4)),
      button("→", "Later", () => timeline.pan(1 / 4)),
      button("Whole run", "Whole run", () => timeline.show(wholeRun))),
    partition,
    element("label", { hidden: data.lanes.length <= usualLanes }, everyLane,
            `All ${data.lanes.length} lanes, not just ${usualLanes}`),
    range);
  timeline.root.addEventListener("shown", () => {
    range.textContent = `${timeText(timeline.view.from)} to ${timeText(timeline.view.to)}`;
    partition.control.selectedIndex = partitions.indexOf(timeline.partition);
  });
}

/** Hides the events that are out of view. */
function followWithEvents(timeline) {
  const events = document.getElementById("events");
  if (!events) return;
  const lines = [...events.querySelectorAll("a")].map((link) => [timeOfLink(link), link.parentNode]);
  const summary = events.querySelector("summary");
  const all = summary.textContent;
  timeline.root.addEventListener("shown", () => {
    const { from, to } = timeline.view;
    for (const [time, line] of lines) line.hidden = time < from - 1e-6 || time > to + 1e-6;
    const count = lines.filter(([, line]) => !line.hidden).length;
    summary.textContent = count === lines.length ? all : `${amountText(count)} of ${all} in view`;
  });
}

const timeOfLink = (link) => Number(new URLSearchParams(link.hash.slice(1)).get("at"));

/** Takes the view from the address: #from=10&to=20&partition=orders-0, or #at=10 for a moment. */
function obeyAddress(timeline) {
  const address = new URLSearchParams(location.hash.slice(1));
  const [from, to, at] = ["from", "to", "at"].map((key) => parseFloat(address.get(key)));
  if (Number.isFinite(at)) {
    const reach = Math.min(timeline.view.length, data.end / 8) / 2;
    timeline.show(new View(at - reach, at + reach));
    timeline.point(clamp(at, timeline.view.from, timeline.view.to), null);
    document.getElementById("timeline").scrollIntoView();
    timeline.root.focus({ preventScroll: true });
  } else if (Number.isFinite(to - from)) {
    const partition = data.partitions.find(({ name }) => name === address.get("partition")) ?? null;
    timeline.arrange({ view: new View(from, to), partition });
  }
}

/** So that a link to the page can show what its sender saw. */
function keepAddress(timeline) {
  let timer;
  timeline.root.addEventListener("shown", () => {
    const { view, partition } = timeline;
    const address = new URLSearchParams({ from: view.from.toFixed(4), to: view.to.toFixed(4) });
    if (partition) address.set("partition", partition.name);
    // Browsers limit how often the address may change.
    clearTimeout(timer);
    timer = setTimeout(() => history.replaceState(null, "", `#${address}`), 200);
  });
}

/** The one that lost records, or the only one that the scenario has. */
function firstPartition() {
  const own = data.partitions.filter(({ name }) => !name.startsWith("__"));
  if (own.length === 1) return own[0];
  const losers = new Set(data.losses.map(({ partition }) => partition));
  return (losers.size === 1 && own.find(({ name }) => losers.has(name))) || null;
}

const timeline = new Timeline(document.getElementById("plot"));
fillToolbar(timeline);
followWithEvents(timeline);
obeyPointer(timeline);
obeyKeys(timeline);
timeline.arrange({ partition: firstPartition() });
obeyAddress(timeline);
keepAddress(timeline);
addEventListener("hashchange", () => obeyAddress(timeline));
for (const change of ["resize", "beforeprint"]) addEventListener(change, () => timeline.show(timeline.view));
onSchemeChange(() => timeline.show(timeline.view));
