// Each bin's bad rate in each period of the development sample.

import { chartWidth, colourOf, LEFT, rateAxis, solid } from "./axes.js";
import { draw, html, svg } from "./dom.js";
import { number, percent, say } from "./words.js";

const THIN_CELL = 500; // mean rows in a bin and period, below which the lines are mostly noise

let pooling = null; // the analyst's choice, once made

function chart(variable, cells, width) {
  const height = variable.kind === "numeric" || innerHeight > 850 ? 180 : 130; // groups of levels need the room
  const periods = [...new Set(cells.map((cell) => cell.period))];
  const known = cells.filter((cell) => cell.bad_rate != null);
  const { y, grid, end: highest } = rateAxis(Math.max(...solid(known).map((cell) => cell.bad_rate), 0), 8, height - 22, width, 5);
  const step = (width - LEFT) / periods.length;
  const x = (period) => LEFT + (periods.indexOf(period) + 0.5) * step;
  const every = Math.ceil((5.4 * periods[0].length + 10) / step);
  const labelled = [];
  const line = (bin, order) => {
    const at = (cell) => x(cell.period) + (order / variable.bins.length - 0.5) * Math.min(step * 0.4, 3 * variable.bins.length);
    const own = known.filter((cell) => cell.bin === bin.number);
    const end = own.length ? y(own.at(-1).bad_rate) : null;
    const hasRoom = end != null && labelled.every((other) => Math.abs(other - end) > 10);
    if (hasRoom) labelled.push(end);
    const hint = (cell) => say("period_hint", { label: bin.label, period: cell.period, rows: number(cell.rows), rate: percent(cell.bad_rate), low: percent(cell.low), high: percent(cell.high) });
    return svg("g", { class: `series ${colourOf(bin.number)}` },
      svg("polyline", { points: own.map((cell) => `${at(cell)},${y(cell.bad_rate)}`).join(" ") }),
      own.map((cell) => [
        svg("line", { class: "whisker", x1: at(cell), x2: at(cell), y1: y(cell.low), y2: y(cell.high) }),
        svg("circle", { class: cell.bad_rate > highest && "off-scale", cx: at(cell), cy: y(cell.bad_rate), r: 2.5, role: "img" }, svg("title", {}, hint(cell))),
      ]),
      hasRoom && svg("text", { x: x(own.at(-1).period) + Math.min(step * 0.2, 15) + 5, y: end + 4 }, bin.shown_as));
  };
  return svg("svg", { width, height, role: "group", "aria-label": say("by_period") }, grid,
    periods.map((period, place) => place % every === 0 && svg("text", { x: x(period), y: height - 5, "text-anchor": "middle" }, period)),
    variable.bins.map(line));
}

export function drawPeriods(variable) {
  const width = chartWidth();
  const { periods, pooled_periods: pooled } = variable;
  const isThin = periods.reduce((sum, cell) => sum + cell.rows, 0) < THIN_CELL * periods.length;
  const isPooled = pooled.length > 0 && (pooling ?? isThin);
  const toggle = (event) => {
    pooling = event.target.checked;
    drawPeriods(variable);
  };
  draw("periods", [variable.name, variable.stamp, width, innerHeight, isPooled], () => !periods.length ? html("p", { class: "hint" }, say("no_periods")) : [
    html("div", { class: "row" }, html("h3", { class: "spacer" }, say("by_period")),
      pooled.length > 0 && html("label", { class: "row hint" }, html("input", { type: "checkbox", checked: isPooled, "data-key": "pooling", onchange: toggle }), say("pool_periods"))),
    chart(variable, isPooled ? pooled : periods, width),
  ]);
}
