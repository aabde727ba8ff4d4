// The timeline's lanes. Each is a list of marks: {look, from, to, label, detail, row}. `look` is a
// class of style.css. Row 0 is the node's own band, and faults and roles pile up above it.
"use strict";

const mostRows = 4;
const rowPixels = 15;
const letterPixels = 6.6;
const usualLanes = 16;

const laneLegend = {
  leading: "leader",
  following: "in sync",
  lagging: "out of sync",
  life: "running",
  down: "down",
  fault: "fault",
  change: "role, rebalance or operation",
  expiry: "session ends",
  drop: "drops records",
};

/** Turns entries that start with their time into marks, each until one that reads otherwise. */
function stretches(entries, markOf) {
  const marks = [];
  entries.forEach(([from, ...state], index) => {
    const [mark, last] = [markOf(...state), marks.at(-1)];
    const to = entries[index + 1]?.[0] ?? data.end;
    if (!mark) return;
    if (last?.to === from && last.label === mark.label && last.detail === mark.detail) last.to = to;
    else marks.push({ from, to, row: 0, ...mark });
  });
  return marks;
}

/** A broker's replicas, as layers in proportion to their numbers. */
function replicaShares(leading, following, lagging) {
  const all = leading + following + lagging;
  if (all === 0) return null;
  const [first, second] = [leading, leading + following].map((count) => (100 * count) / all);
  const counts = [
    leading && `leads ${amountText(leading)}`,
    following && `follows ${amountText(following)}`,
    lagging && `${amountText(lagging)} out of sync`,
  ];
  return {
    look: "shares",
    label: counts.filter(Boolean).join(", "),
    background: `linear-gradient(var(--blue-tint) ${first}%, var(--pale-tint) 0 ${second}%,
                                 var(--caution-tint) 0)`,
  };
}

function replicaRole(broker, leader, epoch, replicas, isr) {
  if (broker === leader) return { look: "leading", label: `leader, epoch ${epoch}` };
  if (isr.includes(broker)) return { look: "following", label: "in sync" };
  return replicas.includes(broker) ? { look: "lagging", label: "out of sync" } : null;
}

function partitionState(leader, epoch, replicas, isr) {
  if (replicas.length === 0) return null;
  const detail = `epoch ${epoch}, replicas ${replicas}`;
  if (leader < 0) return { look: "offline", label: "no leader", detail };
  return { look: isr.length < replicas.length ? "short" : "whole", label: `ISR ${[...isr].sort((one, other) => one - other)}`, detail };
}

/** The gaps between a node's lives, where the page knows of them all. */
function downtimes(lives) {
  const gaps = [];
  let last = { to: data.lanesFrom, detail: "not started" };
  for (const life of [...lives, { from: data.lanesTo, to: data.lanesTo }]) {
    if (life.from > last.to) {
      gaps.push({ look: "down", from: last.to, to: life.from, label: "down", detail: last.detail });
    }
    if (life.to >= last.to) last = life;
  }
  return gaps;
}

/** Gives each mark the lowest row from `lowest` up that is free, or else the highest. */
function piled(marks, lowest) {
  const busyUntil = [];
  return marks.map((mark) => {
    const free = busyUntil.findIndex((time) => time < mark.from);
    const index = free >= 0 ? free : Math.min(busyUntil.length, mostRows - 1);
    busyUntil[index] = Math.max(busyUntil[index] ?? 0, mark.to);
    return { ...mark, row: lowest + index };
  });
}

/** Later marks are drawn over earlier ones. */
function marksOf(lane, partition) {
  const spans = lane.spans.map(([look, from, to, label, detail]) => ({ look, from, to, label, detail }));
  const like = (...looks) => spans.filter(({ look }) => looks.includes(look));
  const lives = like("life");
  const replicas = partition
    ? stretches(partition.stages, (...stage) => replicaRole(lane.broker, ...stage))
    : stretches(lane.replicas, replicaShares);
  return [
    ...lives.map((life) => ({ ...life, label: "", detail: "" })),
    ...(lane.kind === "broker" ? replicas : []),
    ...(lives.length > 0 ? downtimes(lives) : []),
    ...piled(like("change"), 0),
    ...piled(like("role", "fault"), 1),
    ...like("expiry", "drop"),
  ];
}

function lostLane(partition) {
  const marks = data.losses
    .filter((loss) => !partition || loss.partition === partition.name)
    .map((loss) => ({
      ...loss,
      look: "lost",
      label: `${amountText(loss.records)} lost from ${loss.partition}`,
      detail: "by when they were sent",
    }));
  return marks.length > 0 ? [{ kind: "records", name: "lost records", marks: piled(marks, 0) }] : [];
}

/** The lanes that matter most: a chosen partition's brokers, then those with faults, then servers. */
function usualLanesOf(partition) {
  const replicas = new Set(partition?.stages.flatMap((stage) => stage[3]));
  const weight = (lane) =>
    4 * (replicas.has(lane.broker) || lane.kind === "operations") +
    2 * lane.spans.some(([look]) => look === "fault") +
    (lane.kind !== "client");
  const ranked = data.lanes.map((lane) => [weight(lane), lane]).sort(([one], [other]) => other - one);
  const kept = new Set(ranked.slice(0, usualLanes).map(([, lane]) => lane));
  return data.lanes.filter((lane) => kept.has(lane));
}

class Lane {
  constructor({ kind, name, rack, marks }) {
    this.name = name;
    this.marks = marks.map((mark) => ({ row: 0, ...mark }));
    this.track = element("div", { className: "track" });
    const rows = Math.max(0, ...this.marks.map(({ row }) => row));
    this.track.style.height = `${18 + rows * rowPixels}px`;
    const title = element("div", { className: "name", title: name }, name, " ",
                          element("small", {}, kind === "group" ? "group" : (rack ?? "")));
    this.root = element("div", { className: "lane" }, title, this.track);
  }

  draw(view, width) {
    const pixel = (time) => view.share(time) * width;
    const boxes = [];
    const taken = new Set();
    for (const mark of this.marks) {
      if (mark.to < view.from || mark.from > view.to) continue;
      const box = { mark, left: pixel(mark.from), right: pixel(mark.to) };
      // Of the thousands that can fall on one pixel, one is enough.
      const place = [mark.look, mark.row, Math.round(box.left), Math.round(box.right)].join();
      if (!taken.has(place)) boxes.push(box);
      taken.add(place);
    }
    this.track.replaceChildren(...boxes.map((box, at) => drawMark(box, labelFits(boxes, at, width))));
  }

  /** In words, what is within `slack` of `time`. */
  describe(time, slack) {
    const found = this.marks.filter(({ from, to, label }) => {
      const reach = to - from < slack ? slack : 0;
      return label && from - reach <= time && time <= to + reach;
    });
    return found.slice(-8).map(({ from, to, label, detail }) => {
      const when = from === to ? `at ${timeText(from)}` : `${timeText(from)} to ${timeText(to)}`;
      return { text: detail ? `${label}: ${detail}` : label, when };
    });
  }
}

const timeText = (time) => `${time.toFixed(3)}s`;

/** A band's label stays within it. Any other may run on, as far as the next mark of its row. */
function labelFits(boxes, index, width) {
  const { mark, left, right } = boxes[index];
  const isSign = ({ look }) => look === "expiry" || look === "drop";
  if (isSign(mark)) return false;
  const runsOn = ["fault", "lost", "change"].includes(mark.look);
  const end = left + 8 + mark.label.length * letterPixels;
  if (end > (runsOn ? width : right)) return false;
  return !boxes.some((other, at) =>
    at > index && other.mark.row === mark.row && other.right >= left && other.left < end &&
    !(isSign(other.mark) && other.left < left + 4));
}

function drawMark({ mark, left, right }, labelled) {
  const className = `mark ${mark.look}${mark.row > 0 ? " raised" : ""}`;
  const box = element("div", { className }, labelled ? mark.label : "");
  box.style.left = `${left}px`;
  box.style.width = `${right - left}px`;
  if (mark.row > 0) box.style.bottom = `${4 + mark.row * rowPixels}px`;
  if (mark.background) box.style.background = mark.background;
  return box;
}

/** With no `partition`, a broker's lane counts its replicas of all the scenario's topics. */
function makeLanes(partition, everyLane) {
  const nodes = everyLane ? data.lanes : usualLanesOf(partition);
  const state = partition && {
    kind: "records",
    name: partition.name,
    marks: stretches(partition.stages, partitionState),
  };
  const lanes = [
    ...lostLane(partition),
    ...(state ? [state] : []),
    ...nodes.map((lane) => ({ ...lane, marks: marksOf(lane, partition) })),
  ];
  return lanes.map((lane) => new Lane(lane));
}

/** Of the looks that this run has. */
function makeLaneLegend(lanes) {
  const looks = new Set(lanes.flatMap((lane) => lane.marks.map(({ look }) => look)));
  if (looks.has("shares")) for (const look of ["leading", "following", "lagging"]) looks.add(look);
  if (looks.has("role")) looks.add("change");
  const entries = Object.entries(laneLegend)
    .filter(([look]) => looks.has(look))
    .map(([look, text]) => element("span", {}, element("i", { className: look }), text));
  return element("div", { className: "legend quiet" }, ...entries);
}
