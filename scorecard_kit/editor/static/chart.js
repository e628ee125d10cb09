// The large chart: each bin's bad rate with its interval, in front of the fine classes.

import { chartWidth, colourOf, LEFT, rateAxis, solid } from "./axes.js";
import { cutHandles, mergeButton, splitter } from "./cuts.js";
import { draw, html, svg } from "./dom.js";
import { number, percent, say, shortened } from "./words.js";

const TOP = 46;
const FOOT = 44;

// Fine classes have equal widths. Missing and the codes stand apart on the right.
function layout(variable, width, height) {
  const apart = variable.bins.filter((bin) => !bin.regular);
  const column = Math.min(66, (0.35 * width) / Math.max(apart.length, 1));
  const right = width - (apart.length ? apart.length * column + 12 : 2);
  const step = (right - LEFT) / Math.max(variable.classes.length, 1);
  const x = (place) => LEFT + place * step;
  const spans = variable.bins.map((bin) => {
    if (!bin.regular) {
      const from = right + 12 + apart.indexOf(bin) * column;
      return { bin, from, to: from + column - 4 };
    }
    const before = variable.classes.filter((each) => each.bin < bin.number).length;
    const own = variable.classes.filter((each) => each.bin === bin.number).length;
    return { bin, from: x(before), to: x(before + own), start: before };
  });
  return { x, step, right, spans, top: TOP, bottom: height - FOOT };
}

const described = (each) => say("class_hint", { label: each.label, rows: number(each.rows), rate: percent(each.bad_rate) });

function fineClasses(variable, { x, step, top, bottom }, y, highest) {
  const largest = Math.max(...variable.classes.map((each) => each.share));
  return variable.classes.map((each, place) => {
    const height = (0.2 * (bottom - top) * each.share) / largest;
    const gap = Math.min(step * 0.12, 8);
    return [
      svg("rect", { class: "share", x: x(place) + gap, width: step - 2 * gap, y: bottom - height, height }),
      each.bad_rate > highest && svg("path", { class: "fine", d: `M${x(place + 0.5)} ${top}l4 7h-8z` }), // off the scale
      each.bad_rate != null && each.bad_rate <= highest && svg("circle", { class: "fine", cx: x(place + 0.5), cy: y(each.bad_rate), r: step < 6 ? 1.6 : 3 }),
    ];
  });
}

function binMarks({ bin, from, to }, { bottom }, y, highest, named) {
  const middle = (from + to) / 2;
  const text = (content, at, kind) => svg("text", { class: kind, x: middle, y: at, "text-anchor": "middle" }, content);
  return svg("g", { class: colourOf(bin.number) },
    bin.bad_rate != null && [
      svg("rect", { class: "interval", x: from, width: to - from, y: y(bin.high), height: y(bin.low) - y(bin.high) }),
      svg("line", { class: bin.bad_rate > highest ? "rate off-scale" : "rate", x1: from, x2: to, y1: y(bin.bad_rate), y2: y(bin.bad_rate) }),
      to - from > 30 && text(percent(bin.bad_rate), Math.max(y(bin.high) - 5, TOP + 11), "rate-label"),
    ],
    svg("rect", { class: "foot", x: from + 0.5, width: Math.max(to - from - 1, 0), y: bottom + 2, height: 17, rx: 2 }),
    to - from > 9 && text(bin.shown_as, bottom + 15, "bin-number"),
    named && to - from > 24 && text(shortened(bin.label, Math.floor((to - from) / (bin.regular ? 6.8 : 5.6))), bottom + 34));
}

function valueLabels(variable, { x, step, bottom }) {
  const longest = Math.max(...variable.classes.slice(1).map((each) => number(each.start).length), 1);
  const every = Math.ceil((longest * 6.5 + 14) / step);
  return variable.classes.map((each, place) => place > 0 && place % every === 0 &&
    svg("text", { x: x(place), y: bottom + 34, "text-anchor": "middle" }, number(each.start)));
}

function chart(variable, width, height) {
  const frame = layout(variable, width, height);
  const numeric = variable.kind === "numeric";
  const rates = solid([...variable.bins, ...variable.classes]).map((each) => each.high ?? each.bad_rate ?? 0);
  const { y, grid, end } = rateAxis(Math.min(1.05 * Math.max(...rates), 1), frame.top, frame.bottom, width, 6);
  const area = (from, to, more, ...children) => svg("rect", { x: from, width: to - from, y: frame.top, height: frame.bottom - frame.top, ...more }, children);
  const regular = frame.spans.filter(({ bin }) => bin.regular);
  return svg("svg", { width, height, role: "group", "aria-label": say("chart", { variable: variable.name }) },
    frame.spans.map(({ bin, from, to }) => area(from, to, { class: bin.number % 2 && bin.regular ? "band odd" : "band" }, svg("title", {}, described(bin)))),
    grid,
    svg("g", { class: "marks", "aria-hidden": "true" },
      fineClasses(variable, frame, y, end),
      frame.spans.map((span) => binMarks(span, frame, y, end, !numeric || !span.bin.regular)),
      numeric && valueLabels(variable, frame)),
    !numeric && variable.classes.map((each, place) => area(frame.x(place), frame.x(place + 1), { class: "hover" }, svg("title", {}, described(each)))),
    !variable.locked && numeric && [splitter(variable, frame, described), cutHandles(variable, frame)],
    !variable.locked && !numeric && regular.slice(1).map(({ bin, from }) => svg("g", { class: "boundary", transform: `translate(${from} 0)` },
      svg("line", { y1: frame.top - 8, y2: frame.bottom }),
      mergeButton(variable, bin.number - 1, frame.top - 12, true))));
}

// A numeric chart's height does not follow the rest of the page, since drawing it again would end a drag.
function room(variable) {
  if (variable.kind === "numeric") return Math.max(innerHeight - (variable.periods.length ? 515 : 320) - 30 * (variable.specials.length - 1), 240);
  const heightOf = (id) => document.getElementById(id).offsetHeight;
  const others = ["heading", "controls", "specials", "periods"].reduce((sum, id) => sum + heightOf(id), 0);
  return Math.max(heightOf("work") - others - 70, 190);
}

export function drawChart(variable) {
  const width = chartWidth();
  const height = Math.min(room(variable), 520);
  const key = (kind) => html("span", { class: `key ${kind}` }, say(`key_${kind}`));
  draw("chart", [variable.name, variable.stamp, width, height], () => [
    html("div", { class: "legend" }, key("bin"), key(variable.kind === "numeric" ? "fine" : "level"), key("share")),
    chart(variable, width, height),
  ]);
}
