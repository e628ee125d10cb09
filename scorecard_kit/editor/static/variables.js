// The list of variables, and its search.

import { arrowKeys, button, draw, html } from "./dom.js";
import { choose, page } from "./server.js";
import { fixed, say } from "./words.js";

let sought = "";

const matches = (variable) => variable.name.toLowerCase().includes(sought.trim().toLowerCase());

function item(variable, isChosen, isTabStop) {
  const { name, findings, edited, decision } = variable;
  return html("li", {}, button([
    html("span", { class: "name" }, name),
    decision && html("span", { class: "tag" }, say(`tag_${decision}`)),
    edited && html("span", { class: "tag edited" }, say("tag_edited")),
    findings > 0 && html("span", { class: "count", role: "img", "aria-label": say("open_findings", { count: findings }), title: say("open_findings", { count: findings }) }, findings),
    html("span", { class: "iv" }, html("span", { class: "unseen" }, say("iv")), fixed(variable.iv, 3)),
  ], `variable-${name}`, () => choose(name), { "aria-current": isChosen && "true", tabindex: isTabStop ? 0 : -1, title: name, "data-name": name }));
}

function searchBox() {
  return html("input", {
    type: "search", placeholder: say("search"), "aria-label": say("search"),
    oninput: (event) => {
      sought = event.target.value;
      drawVariables(page.state);
    },
    onkeydown: (event) => {
      const first = document.querySelector("#list button");
      if (!first || !["Enter", "ArrowDown"].includes(event.key)) return;
      event.preventDefault();
      first.focus();
      first.click();
    },
  });
}

export function drawVariables(state) {
  const chosen = state.variable.name;
  const found = state.variables.filter(matches);
  const tabStop = found.some(({ name }) => name === chosen) ? chosen : found[0]?.name;
  const section = (key, variables) => variables.length > 0 && [
    html("h2", {}, say(key, { count: variables.length }), html("span", { "aria-hidden": "true" }, say("iv"))),
    html("ul", { "aria-label": say(key, { count: variables.length }) }, variables.map((each) => item(each, each.name === chosen, each.name === tabStop))),
  ];
  draw("search", "once", searchBox);
  draw("list", [found, chosen, state.card.exists], () => html("div", { onkeydown: (event) => arrowKeys(event)?.click() },
    section(state.card.exists ? "in_card" : "in_last_card", found.filter((each) => each.in_card)),
    section(state.card.exists ? "not_in_card" : "not_in_last_card", found.filter((each) => !each.in_card)),
    !found.length && html("p", { class: "hint" }, say("no_match"))));
}
