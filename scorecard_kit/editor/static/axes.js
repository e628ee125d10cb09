// What the two charts share: their width, an axis of bad rates, and a colour for each bin.

import { svg } from "./dom.js";
import { percent } from "./words.js";

export const LEFT = 44;

// A class or bin with fewer rows does not stretch an axis, unless all are so small.
export function solid(items) {
  const large = items.filter((each) => each.rows >= 30);
  return large.length ? large : items;
}

export const chartWidth = () => Math.max(document.getElementById("work").clientWidth - 36, 420);

export const colourOf = (bin) => `colour-${bin % 10}`;

// An axis from 0 to a round rate at or above `highest`.
export function rateAxis(highest, top, bottom, width, steps = 5) {
  const step = [0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25, 0.5].find((each) => highest / each <= steps);
  const count = Math.max(Math.ceil(highest / step), 1);
  const y = (rate) => bottom - Math.min(rate / (count * step), 1) * (bottom - top);
  const digits = step < 0.001 ? 2 : step < 0.01 ? 1 : 0;
  const grid = Array.from({ length: count + 1 }, (_, place) => [
    svg("line", { class: "grid", x1: LEFT, x2: width, y1: y(place * step), y2: y(place * step) }),
    svg("text", { x: LEFT - 6, y: y(place * step) + 4, "text-anchor": "end" }, percent(place * step, digits)),
  ]);
  return { y, end: count * step, grid: svg("g", { "aria-hidden": "true" }, grid) };
}
