// The groups of a categorical variable. Levels are dragged, or chosen and then moved.

import { colourOf } from "./axes.js";
import { arrowKeys, button, html } from "./dom.js";
import { edit } from "./server.js";
import { number, percent, say } from "./words.js";

const SEARCH_FROM = 12;

let search = { variable: null, text: "" };

export function groups(variable) {
  if (search.variable !== variable.name) search = { variable: variable.name, text: "" };
  const chosen = new Set();
  const chips = new Map();
  const movers = [];
  const summary = html("span", { class: "hint", role: "status" });
  let anchor = null;

  const refresh = () => {
    chips.forEach((chip, place) => chip.setAttribute("aria-pressed", String(chosen.has(place))));
    movers.forEach((mover) => (mover.disabled = !chosen.size));
    summary.textContent = chosen.size ? say("levels_chosen", { count: chosen.size }) : say("levels_hint");
  };
  const visible = () => [...chips.keys()].filter((place) => !chips.get(place).hidden);
  const filter = () => {
    const text = search.text.trim().toLowerCase();
    chips.forEach((chip, place) => (chip.hidden = !variable.classes[place].label.toLowerCase().includes(text)));
    for (const lane of new Set([...chips.values()].map((chip) => chip.parentElement))) {
      lane.querySelectorAll("button:not([hidden])").forEach((chip, order) => (chip.tabIndex = order ? -1 : 0));
    }
  };
  const move = (to) => chosen.size && edit(variable, "move_levels", { classes: [...chosen], to });
  const toggle = (place, event) => {
    if (event.shiftKey && anchor != null) visible().filter((each) => (each - anchor) * (each - place) <= 0).forEach((each) => chosen.add(each));
    else if (!chosen.delete(place)) chosen.add(place);
    anchor = place;
    refresh();
  };
  const chip = (level, place) => {
    const made = button([html("span", {}, level.label), html("small", {}, percent(level.bad_rate))], `level-${level.label}`, (event) => toggle(place, event), {
      class: "level", draggable: "true", tabindex: -1,
      title: say("class_hint", { label: level.label, rows: number(level.rows), rate: percent(level.bad_rate) }),
      ondragstart: (event) => {
        if (!chosen.has(place)) chosen.clear();
        chosen.add(place);
        event.dataTransfer.setData("text/plain", level.label);
        refresh();
      },
    });
    chips.set(place, made);
    return made;
  };
  const target = (to) => ({
    ondragover: (event) => {
      event.preventDefault();
      event.currentTarget.classList.add("over");
    },
    ondragleave: (event) => event.currentTarget.classList.remove("over"),
    ondrop: (event) => {
      event.preventDefault();
      event.currentTarget.classList.remove("over");
      move(to);
    },
  });
  const mover = (text, to, label) => {
    movers.push(button(text, `move-to-${to}`, () => move(to), { "aria-label": label }));
    return movers.at(-1);
  };
  const lane = (bin) => html("div", { class: "lane", role: "group", "aria-label": say("bin_number", { number: bin.shown_as }), ...target(bin.number) },
    html("span", { class: `swatch ${colourOf(bin.number)}` }, bin.shown_as),
    html("div", { class: "levels", onkeydown: arrowKeys }, variable.classes.map((level, place) => level.bin === bin.number && chip(level, place))),
    mover(say("move_here"), bin.number, say("move_to", { number: bin.shown_as })));

  const lanes = variable.bins.filter((bin) => bin.regular).map(lane);
  const searchBox = html("input", {
    type: "search", value: search.text, placeholder: say("search_levels"), "aria-label": say("search_levels"), "data-key": "search-levels",
    oninput: (event) => {
      search.text = event.target.value;
      filter();
    },
  });
  const chooseShown = () => {
    visible().forEach((place) => chosen.add(place));
    refresh();
  };
  const parts = [
    html("div", { class: "row" }, chips.size >= SEARCH_FROM && [searchBox, button(say("choose_shown"), "choose-shown", chooseShown)], summary),
    html("div", { class: "lanes" }, lanes),
    html("div", { class: "lane new", ...target(null) }, html("span", { class: "hint" }, say("new_group_hint")), mover(say("new_group"), null)),
  ];
  filter();
  refresh();
  return parts;
}
