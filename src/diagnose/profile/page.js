// Draws the profile that the page holds. Names from the job are only ever set as text.
"use strict";

const byId = (id) => document.getElementById(id);
const profile = JSON.parse(byId("profile").textContent);

const KINDS = {
  point_to_point: "point to point",
  completion: "wait and test",
  collective: "collective",
  one_sided: "one-sided",
  file: "file",
};
const AXIS = 62; // pixels to the left of a chart

// Numbers

const sum = (values) => values.reduce((total, value) => total + value, 0);
const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
const count = (number) => number.toLocaleString("en-US");
const percent = (part, whole) => `${(whole > 0 ? (100 * part) / whole : 0).toFixed(1)}%`;

function inUnits(value, step, units) {
  let unit = 0;
  for (; value >= 999.5 && unit + 1 < units.length; ++unit) value /= step;
  return `${Number(value.toFixed(value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2))}${units[unit]}`;
}
const time = (seconds) => (seconds ? inUnits(seconds * 1e9, 1000, [" ns", " µs", " ms", " s"]) : "0");
const bytes = (number) => inUnits(number, 1024, [" B", " KiB", " MiB", " GiB", " TiB"]);
const amount = (number) => inUnits(number, 1000, ["", " k", " M", " G"]);

const inMpi = (rank) => sum(Object.values(rank.mpi_seconds));
const whole = (rank) => Math.max(rank.seconds, inMpi(rank));
const mpiSeconds = sum(profile.ranks.map(inMpi));
const ranks = new Map(profile.ranks.map((rank) => [rank.rank, rank]));

// Elements

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function tinted(tag, className, kind) {
  const made = element(tag, className);
  made.style.background = `var(--${kind})`;
  return made;
}

// A column is a heading, a class, and what a row shows there.
function showTable(id, rows, shown, columns) {
  const line = (tag, content) =>
    element("tr", "", ...columns.map((column) => element(tag, column[1], content(column))));
  const table = element("table", "", line("th", (column) => column[0]));
  for (const row of rows.slice(0, shown)) table.append(line("td", (column) => column[2](row)));
  byId(id).replaceChildren(table);
  if (rows.length <= shown) return;
  const more = element("button", "", `Show all ${count(rows.length)}`);
  more.onclick = () => showTable(id, rows, rows.length, columns);
  byId(id).append(more);
}

function timeColumns(rows) {
  const meter = (row) => {
    const bar = tinted("div", "", row.kind ?? "faint");
    bar.style.width = percent(row.seconds, rows[0].seconds);
    return bar;
  };
  return [
    ["Time", "", (row) => time(row.seconds)],
    ["", "meter", meter],
    ["Of MPI", "", (row) => percent(row.seconds, mpiSeconds)],
    ["Calls", "", (row) => count(row.calls)],
    ["Data", "", (row) => (row.bytes ? bytes(row.bytes) : "–")],
  ];
}

// Charts

const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

// `explain` gives the text for a point under the pointer, or nothing.
function surface(id, height, explain) {
  const canvas = byId(id);
  const width = canvas.clientWidth;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  canvas.style.height = `${height}px`;
  const tip = byId("tip");
  canvas.onpointerleave = () => (tip.hidden = true);
  canvas.onpointermove = (event) => {
    tip.textContent = explain(event.offsetX, event.offsetY) ?? "";
    tip.hidden = !tip.textContent;
    tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
  };

  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `12px ${getComputedStyle(document.body).fontFamily}`;
  pen.textBaseline = "middle";
  // Boxes end on whole pixels, so that neighbours leave no seam and the thinnest is still seen.
  const snap = (place) => Math.round(place * devicePixelRatio) / devicePixelRatio;
  return {
    box(fill, x, y, across, down) {
      if (across <= 0 || down <= 0) return;
      pen.fillStyle = fill;
      const thinnest = 1 / devicePixelRatio;
      pen.fillRect(snap(x), snap(y), Math.max(snap(x + across) - snap(x), thinnest), snap(y + down) - snap(y));
    },
    label(text, x, y, align = "center", fill = colour("faint")) {
      pen.fillStyle = fill;
      pen.textAlign = align;
      pen.fillText(text, x, y);
    },
  };
}

// The multiples of a power of two that leave `room` pixels between their labels.
function ticks(size, pixelsEach, room) {
  const step = 2 ** Math.max(0, Math.ceil(Math.log2(room / pixelsEach)));
  return Array.from({ length: Math.ceil(size / step) }, (_, index) => index * step);
}

// Each column is a list of [colour, value], from the bottom up. Returns what marks a column.
function drawColumns(id, height, columns, { unit, name, explain, room = 44 }) {
  const pitch = (byId(id).clientWidth - AXIS - 8) / columns.length;
  const across = pitch < 4 ? pitch : Math.min(pitch * 0.8, 160);
  const middle = (index) => AXIS + (index + 0.5) * pitch;
  const chart = surface(id, height, (x) => {
    const index = Math.floor((x - AXIS) / pitch);
    return index in columns ? explain(index) : null;
  });
  const [top, floor] = [12, height - 22];
  const totals = columns.map((parts) => sum(parts.map((part) => part[1])));
  const most = largest(totals) || 1;
  for (const part of height > 120 ? [0, 0.5, 1] : [0, 1]) {
    const y = floor - part * (floor - top);
    chart.box(colour("line"), AXIS, y, pitch * columns.length, 1);
    if (largest(totals) > 0) chart.label(unit(part * most), AXIS - 8, y, "right");
  }
  // Where several share a pixel, the tallest is drawn last.
  for (const index of [...columns.keys()].sort((one, other) => totals[one] - totals[other])) {
    let y = floor;
    for (const [fill, value] of columns[index]) {
      const down = (value / most) * (floor - top);
      chart.box(fill, middle(index) - across / 2, (y -= down), across, down);
    }
  }
  for (const index of ticks(columns.length, pitch, room)) chart.label(name(index), middle(index), floor + 13);
  return (index, text) => {
    const side = middle(index) > AXIS + (pitch * columns.length) / 2 ? -1 : 1;
    const x = middle(index) + side * (across / 2 + 6);
    if (pitch < 40) chart.label(text, x, top + 9, side > 0 ? "left" : "right", colour("ink"));
  };
}

function explainRank(number) {
  const rank = ranks.get(number);
  if (!rank) return `rank ${number} gave no figures`;
  const parts = Object.entries(rank.mpi_seconds).filter(([, seconds]) => seconds > 0);
  return [
    `rank ${number} on ${rank.host}`,
    `outside MPI: ${time(whole(rank) - inMpi(rank))}`,
    ...parts.map(([kind, seconds]) => `${KINDS[kind]}: ${time(seconds)}`),
    `it waits for others: ${time(rank.waiting_seconds)}`,
    `others wait for it: ${time(rank.waited_for_seconds)}`,
  ].join("\n");
}

function drawRanks() {
  const each = (parts) =>
    Array.from({ length: profile.size }, (_, number) => (ranks.has(number) ? parts(ranks.get(number)) : []));
  const name = (number) => (profile.size <= 16 ? `rank ${number}` : number);
  const style = { unit: time, name, explain: explainRank };
  const kinds = Object.keys(KINDS).map((kind) => [kind, colour(kind)]);
  const [outside, late, faint] = ["outside", "late", "faint"].map(colour);
  const lateRanks = new Set(profile.late_ranks);

  const spent = (rank) => [
    ...kinds.map(([kind, fill]) => [fill, rank.mpi_seconds[kind]]),
    [outside, whole(rank) - inMpi(rank)],
  ];
  drawColumns("bars", 180, each(spent), style);
  const waitedFor = (rank) => [[lateRanks.has(rank.rank) ? late : faint, rank.waited_for_seconds]];
  const mark = drawColumns("waits", 92, each(waitedFor), style);
  if (lateRanks.size > 0) mark(profile.late_ranks[0], `rank ${profile.late_ranks[0]}`);
}

function drawSizes() {
  const classOf = (size) => (size.from_bytes ? Math.round(Math.log2(size.from_bytes)) + 1 : 0);
  const sizes = new Map(profile.sizes.map((size) => [classOf(size), size.messages]));
  const from = (index) => (index ? 2 ** (index - 1) : 0);
  const columns = Array.from({ length: Math.max(largest([...sizes.keys()]) + 1, 22) }, (_, index) =>
    Object.entries(sizes.get(index) ?? {}).map(([kind, messages]) => [colour(kind), messages]));
  const explain = (index) =>
    [
      index ? `from ${bytes(from(index))} to under ${bytes(from(index + 1))}` : "no bytes",
      ...Object.entries(sizes.get(index) ?? {})
        .filter(([, messages]) => messages > 0)
        .map(([kind, messages]) => `${KINDS[kind]}: ${count(messages)}`),
    ].join("\n");
  drawColumns("sizes", 190, columns, { unit: amount, name: (index) => bytes(from(index)), explain, room: 60 });
}

// Each names a member of a pair in `traffic`.
const MEASURES = [
  { name: "data", member: 3, unit: bytes },
  { name: "messages", member: 2, unit: amount },
  { name: "waiting", member: 4, unit: time },
];
let measure = MEASURES[0];

// From a fraction to a colour.
function heatScale() {
  const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  const stops = colour("heat").split(/\s+/).map(channels);
  return (fraction) => {
    const place = fraction * (stops.length - 1);
    const index = Math.min(Math.floor(place), stops.length - 2);
    const blend = (low, channel) => Math.round(low + (stops[index + 1][channel] - low) * (place - index));
    return `rgb(${stops[index].map(blend)})`;
  };
}

function drawMap() {
  const { ranks_per_group: group, pairs } = profile.traffic;
  const groups = Math.ceil(profile.size / group);
  const side = Math.min(byId("map").clientWidth - AXIS, 512);
  const cell = side / groups;
  const top = 36;
  const who = (first) =>
    group === 1 ? `rank ${first}` : `ranks ${first}–${Math.min(first + group, profile.size) - 1}`;
  const chart = surface("map", top + side + 42, (x, y) => {
    const [from, to] = [y - top, x - AXIS].map((place) => Math.floor(place / cell) * group);
    if (Math.min(from, to) < 0 || Math.max(from, to) >= profile.size) return null;
    const [, , messages, size, waited] = pairs.find((pair) => pair[0] === from && pair[1] === to) ?? [0, 0, 0, 0, 0];
    return `${who(from)} to ${who(to)}\n${bytes(size)} in ${count(messages)} messages\n` +
      `waiting for the sender: ${time(waited)}`;
  });

  const shown = pairs.filter((pair) => pair[measure.member] > 0);
  const most = largest(shown.map((pair) => pair[measure.member]));
  const smallest = shown.reduce((least, pair) => Math.min(least, pair[measure.member]), most);
  const least = Math.max(Math.min(smallest, most / 10), most / 1e6);
  const heat = heatScale();
  chart.box(colour("page"), AXIS, top, side, side);
  const gap = cell >= 12 ? 1 : 0;
  for (const pair of shown) {
    const value = pair[measure.member];
    const fraction = Math.max(0, Math.log(value / least) / Math.log(most / least));
    const [x, y] = [AXIS + (pair[1] / group) * cell, top + (pair[0] / group) * cell];
    chart.box(heat(fraction), x + gap, y + gap, cell - 2 * gap, cell - 2 * gap);
    const ink = colour(fraction > 0.4 ? "card" : "ink");
    if (cell >= 56) chart.label(measure.unit(value), x + cell / 2, y + cell / 2, "center", ink);
  }
  for (const rank of ticks(profile.size, cell / group, 40)) {
    const place = ((rank + 0.5) / group) * cell;
    chart.label(rank, AXIS + place, top - 9);
    chart.label(rank, AXIS - 8, top + place, "right");
  }
  chart.label("to rank", AXIS + side / 2, 9);
  chart.label("from", 0, top + side / 2 - 22, "left");
  if (shown.length === 0) return chart.label("none", AXIS + side / 2, top + side / 2);
  for (let x = 0; x < side; ++x) chart.box(heat(x / side), AXIS + x, top + side + 12, 1, 8);
  for (const [part, align] of [[0, "left"], [0.5, "center"], [1, "right"]]) {
    chart.label(measure.unit(least * (most / least) ** part), AXIS + part * side, top + side + 32, align);
  }
}

function showMeasures() {
  const button = (choice) => {
    const made = element("button", "", choice.name);
    made.setAttribute("aria-pressed", choice === measure);
    made.onclick = () => {
      measure = choice;
      showMeasures();
      drawMap();
    };
    return made;
  };
  byId("measures").replaceChildren(...MEASURES.map(button));
}

// The page

function finding() {
  if (profile.late_ranks.length === 0) return "No rank stands out as keeping the others waiting.";
  const rank = ranks.get(profile.late_ranks[0]);
  const mean = mpiSeconds / profile.ranks.length;
  return `Others wait longest for rank ${rank.rank} on ${rank.host}: ${time(rank.waited_for_seconds)} in all. ` +
    `It spends ${time(inMpi(rank))} in MPI, and the average rank ${time(mean)}.`;
}

function showText() {
  document.title = `MPI profile: ${profile.command}`;
  byId("command").textContent = profile.command;
  byId("warning").hidden = profile.complete;
  byId("warning").textContent = profile.complete ? "" : "The job did not end well. These figures go up to its end.";
  const hosts = new Set(profile.ranks.map((rank) => rank.host)).size;
  const figures = [
    [count(profile.size), `rank${profile.size > 1 ? "s" : ""} on ${count(hosts)} host${hosts > 1 ? "s" : ""}`],
    [time(profile.seconds), "from start to end of MPI"],
    [percent(mpiSeconds, sum(profile.ranks.map(whole))), "of the time in MPI"],
    [count(sum(profile.calls.map((call) => call.calls))), "calls"],
    [bytes(sum(profile.calls.map((call) => call.bytes))), "of data"],
  ];
  byId("figures").append(...figures.map(([figure, words]) => element("div", "", element("b", "", figure), words)));
  byId("finding").textContent = finding();
  const used = Object.entries(KINDS).filter(([kind]) => profile.calls.some((call) => call.kind === kind));
  for (const [kind, name] of [...used, ["outside", "outside MPI"]]) {
    byId("kinds").append(element("span", "", tinted("span", "dot", kind), name));
  }
  const group = profile.traffic.ranks_per_group;
  byId("map-note").textContent = `Logarithmic scale${group > 1 ? `, with ${group} ranks to a row and column` : ""}.`;
  byId("footer").textContent = `Weft ${profile.weft}. Times in the tables are sums over the ranks.`;
}

function showTables() {
  const call = ["Call", "text", (row) => row.call];
  showTable("calls", profile.calls, 10, [call, ...timeColumns(profile.calls)]);
  showTable("sites", profile.sites, 15, [
    call,
    ["Place", "code", (site) => site.position + (site.function && ` in ${site.function}`)],
    ...timeColumns(profile.sites),
    ["Longest", "", (site) => time(site.longest_seconds)],
    ["Per rank", "", (site) => `${time(site.least.seconds)} – ${time(site.most.seconds)}`],
  ]);
  showTable("communicators", profile.communicators, 8, [
    ["Name", "code", (comm) => comm.name || "(no name)"],
    ["Ranks", "", (comm) => count(comm.size)],
    ...timeColumns(profile.communicators),
  ]);
}

function draw() {
  drawRanks();
  drawMap();
  drawSizes();
}

showText();
showTables();
showMeasures();
draw();
addEventListener("resize", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
document.body.dataset.drawn = "yes";
