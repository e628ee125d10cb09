// Dragging, adding and removing the cuts of a numeric variable, by mouse or by keyboard.

import { byKey, forget, svg } from "./dom.js";
import { command, edit, page, show } from "./server.js";
import { number, say } from "./words.js";

const KEY_PAUSE = 220; // milliseconds: a run of arrow keys is one edit
const FLAGS_END = 40; // pixels from the top, under two rows of flags
const STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -5, PageUp: 5, Home: -Infinity, End: Infinity };
const within = (value, low, high) => Math.min(Math.max(value, low), high);
const pixelsOf = (event) => event.clientX - event.currentTarget.ownerSVGElement.getBoundingClientRect().left;
const placeAt = (pixels, frame) => (pixels - frame.x(0)) / frame.step;

let cursor = { variable: null, place: 1 };
let keyed = null; // a cut that the arrow keys have moved, until the server has answered

export function mergeButton(variable, first, y, isTabStop) {
  const merge = () => edit(variable, "merge", { first, second: first + 1 });
  const label = say("merge_hint", { first: first + 1, second: first + 2 });
  return svg("g", {
    class: "merge", role: "button", "aria-label": label, tabindex: isTabStop && "0", "data-key": `merge-${first}`,
    transform: `translate(0 ${y})`,
    onclick: merge,
    onkeydown: (event) => ["Enter", " "].includes(event.key) && merge(),
  }, svg("title", {}, label), svg("circle", { r: 7 }), svg("path", { d: "M-3-3 3 3M3-3-3 3" }));
}

// A click between two fine classes splits the bin there.
export function splitter(variable, frame, described) {
  const { classes } = variable;
  if (classes.length < 2) return null;
  const label = svg("text", { y: frame.top + 14, x: 5 });
  const ghost = svg("g", { class: "ghost" }, svg("line", { y1: frame.top, y2: frame.bottom }), label);
  const hint = svg("title");
  const isFree = (place) => !variable.cuts.includes(classes[place].start);
  const point = (place) => {
    cursor = { variable: variable.name, place: within(place, 1, classes.length - 1) };
    const text = say("split_at", { value: number(classes[cursor.place].start) });
    const nearEnd = frame.x(cursor.place) > frame.right - 110;
    ghost.setAttribute("transform", `translate(${frame.x(cursor.place)} 0)`);
    label.textContent = isFree(cursor.place) ? text : "";
    label.setAttribute("text-anchor", nearEnd ? "end" : "start");
    label.setAttribute("x", nearEnd ? -5 : 5);
    area.setAttribute("aria-valuenow", cursor.place);
    area.setAttribute("aria-valuetext", `${text}. ${described(classes[cursor.place])}`);
  };
  const split = () => isFree(cursor.place) && edit(variable, "split", { at: classes[cursor.place].start });
  const follow = (event) => {
    const place = placeAt(pixelsOf(event), frame);
    hint.textContent = described(classes[within(Math.floor(place), 0, classes.length - 1)]);
    point(Math.round(place));
  };
  const area = svg("rect", {
    x: frame.x(0), width: frame.right - frame.x(0), y: frame.top, height: frame.bottom - frame.top,
    class: "splitter", tabindex: 0, role: "slider", "data-key": "splitter", "aria-label": say("splitter"),
    "aria-valuemin": 1, "aria-valuemax": classes.length - 1,
    onpointermove: follow,
    onclick: (event) => {
      follow(event);
      split();
    },
    onkeydown: (event) => {
      if (event.key in STEPS) point(cursor.place + STEPS[event.key]);
      else if (["Enter", " "].includes(event.key)) split();
      else return;
      event.preventDefault();
    },
  }, hint);
  point(cursor.variable === variable.name ? cursor.place : 1);
  return [area, ghost];
}

function handle(variable, frame, index, starts, row) {
  const { classes, cuts, name } = variable;
  const [lowest, highest] = [(starts[index - 1] ?? 0) + 1, (starts[index + 1] ?? classes.length) - 1];
  const [box, text] = [svg("rect", { class: "flag", y: row, height: 17, rx: 3 }), svg("text", { y: row + 12.5, "text-anchor": "middle" })];
  let place = starts[index];
  let dragging = false;
  const value = () => (place === starts[index] ? cuts[index] : classes[place].start);
  const moveTo = (wanted) => {
    if (wanted !== starts[index] && lowest > highest) return;
    place = wanted === starts[index] ? wanted : within(wanted, lowest, highest);
    text.textContent = number(value());
    box.setAttribute("width", flagWidth(value()));
    box.setAttribute("x", -flagWidth(value()) / 2);
    group.setAttribute("transform", `translate(${frame.x(place)} 0)`);
    slider.setAttribute("aria-valuenow", value());
  };
  const settle = (answer) => {
    if (answer) return;
    forget("chart"); // refused, so the cut goes back
    show({});
  };
  const afterKeys = (move) => command("edit", () => {
    const now = page.state.variable; // the last run of keys may have changed the stamp meanwhile
    const stamp = now.name === name && now.cuts.length === cuts.length ? now.stamp : variable.stamp;
    return { variable: name, stamp, action: "move_cut", cut: index, to: move.to };
  }).then((answer) => {
    if (keyed === move) keyed = null;
    settle(answer);
  });
  const slider = svg("g", {
    class: "grip", tabindex: 0, role: "slider", "data-key": `cut-${index}`, "aria-label": say("cut_handle", { number: index + 1 }),
    "aria-valuemin": cuts[index - 1] ?? Math.min(classes[1]?.start ?? Infinity, cuts[index]),
    "aria-valuemax": cuts[index + 1] ?? Math.max(classes.at(-1)?.start ?? -Infinity, cuts[index]),
    onpointerdown: (event) => {
      dragging = event.button === 0;
      slider.setPointerCapture(event.pointerId);
    },
    onpointermove: (event) => dragging && moveTo(Math.round(placeAt(pixelsOf(event), frame))),
    onpointerup: () => {
      if (dragging && place !== starts[index]) edit(variable, "move_cut", { cut: index, to: value() }).then(settle);
      dragging = false;
    },
    onpointercancel: () => {
      dragging = false;
      moveTo(starts[index]);
    },
    onkeydown: (event) => {
      if (event.key in STEPS) {
        moveTo(place + STEPS[event.key]);
        if (keyed?.name === name && keyed.index === index) clearTimeout(keyed.timer);
        const move = (keyed = { name, index, to: value() });
        move.timer = setTimeout(() => afterKeys(move), KEY_PAUSE);
      } else if (["Delete", "Backspace"].includes(event.key)) edit(variable, "merge", { first: index, second: index + 1 });
      else if (event.key === "Enter") byKey(`typed-${index}`).select();
      else return;
      event.preventDefault();
    },
  }, svg("rect", { class: "reach", x: -5, width: 10, y: FLAGS_END, height: frame.bottom - FLAGS_END }), svg("line", { y1: FLAGS_END, y2: frame.bottom }), box, text);
  const group = svg("g", { class: "cut" }, slider, mergeButton(variable, index, frame.bottom - 9, false));
  const ahead = keyed?.name === name && keyed.index === index ? classes.findIndex((each) => each.start === keyed.to) : -1;
  moveTo(place);
  if (ahead > 0) moveTo(ahead);
  return group;
}

const flagWidth = (value) => number(value).length * 6.4 + 10;

export function cutHandles(variable, frame) {
  const starts = frame.spans.filter(({ bin }) => bin.regular).slice(1).map(({ start }) => start);
  let lowRowEnd = -Infinity;
  const stems = starts.map((start) => svg("line", { class: "stem", x1: frame.x(start), x2: frame.x(start), y1: 20, y2: FLAGS_END }));
  const behind = [];
  const handles = variable.cuts.map((cut, index) => {
    const [middle, half] = [frame.x(starts[index]), flagWidth(cut) / 2];
    const fitsLow = middle - half > lowRowEnd + 2;
    if (fitsLow) lowRowEnd = middle + half;
    else behind.push(stems[index]); // so that it crosses no other flag's text
    return handle(variable, frame, index, starts, fitsLow ? 23 : 3);
  });
  return [behind, handles];
}
