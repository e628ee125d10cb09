// The chosen variable's heading and buttons, its cuts as text, and its missing and special values.

import { ask, button, draw, html, select } from "./dom.js";
import { groups } from "./groups.js";
import { edit, show } from "./server.js";
import { say, shortened } from "./words.js";

const TRENDS = ["auto", "monotone", "ascending", "descending", "peak", "valley", "none"];

async function rebin(variable) {
  const { limits } = variable;
  const field = (name, input) => html("label", { class: "field" }, say(`limit_${name}`), input);
  const share = limits.min_bin_share == null ? "" : Number((100 * limits.min_bin_share).toPrecision(10));
  const given = await ask(say("rebin_title", { variable: variable.name }), [
    html("p", { class: "hint" }, say("rebin_hint")),
    field("max_bins", html("input", { name: "max_bins", type: "number", min: 1, required: true, value: limits.max_bins })),
    field("min_bin_share", html("input", { name: "share", type: "number", min: 0, max: 100, step: "any", value: share, placeholder: say("automatic_limit") })),
    field("min_bads", html("input", { name: "min_bads", type: "number", min: 0, required: true, value: limits.min_bads })),
    variable.kind === "numeric" && field("trend", select({ name: "trend" }, TRENDS.map((trend) => [trend, say(`trend_${trend}`)]), limits.trend)),
    variable.periods.length > 0 && field("keep_order", html("input", { name: "keep_order", type: "checkbox", checked: limits.keep_order })),
  ], say("rebin_confirm"), say("cancel"));
  if (!given) return;
  edit(variable, "rebin", { limits: {
    max_bins: Number(given.max_bins), min_bads: Number(given.min_bads), trend: given.trend,
    min_bin_share: given.share ? Number((given.share / 100).toPrecision(10)) : undefined,
    keep_order: variable.periods.length ? "keep_order" in given : undefined,
  } });
}

function heading(variable) {
  const action = (name, attributes) => button(say(name), name, () => edit(variable, name), attributes);
  return [
    html("div", { class: "row" },
      html("h2", { title: variable.name }, variable.name),
      variable.no_card ? html("span", { class: "tag fail" }, say("has_no_card"))
        : html("span", { class: variable.in_card ? "tag pass" : "tag" }, say(variable.in_card ? "is_in_card" : "is_not_in_card")),
      html("div", { class: "row actions" },
        !variable.locked && [
          button(say("rebin"), "rebin", () => rebin(variable)),
          button(say(variable.supplied ? "back_to_supplied" : "automatic"), "automatic", () => edit(variable, "automatic"), { disabled: !variable.can_go_back }),
        ],
        !variable.discovered && [
          variable.decision && action("release", { title: say("release_hint") }),
          variable.decision !== "force_in" && (!variable.in_card || variable.no_card) && action("add"),
          variable.decision !== "drop" && (variable.in_card || variable.decision) && action("drop"),
        ])),
    (variable.locked || variable.why) && html("p", { class: "hint" }, variable.locked || variable.why),
  ];
}

function typedCuts(variable) {
  const box = (attributes, send) => html("input", {
    inputmode: "decimal", size: Math.max(String(attributes.value ?? attributes.placeholder).length, 3), ...attributes,
    onkeydown: async (event) => {
      const text = event.target.value.trim();
      if (event.key !== "Enter" || !text) return;
      if (!Number.isFinite(Number(text))) show({ notice: { kind: "fail", text: say("not_a_number", { text }) } });
      else await send(Number(text));
      event.target.value = event.target.defaultValue; // if it was taken, this box has been drawn anew
      event.target.select();
    },
    onblur: (event) => (event.target.value = event.target.defaultValue), // what was not entered is not a cut
  });
  return [
    html("div", { class: "row wrap" }, html("h3", {}, say("cuts")),
      variable.cuts.map((cut, index) => box({ value: cut, "data-key": `typed-${index}`, "aria-label": say("typed_cut", { number: index + 1 }), title: say("typed_hint") }, (to) => edit(variable, "move_cut", { cut: index, to }))),
      box({ placeholder: say("new_cut"), "aria-label": say("new_cut"), "data-key": "new-cut", title: say("typed_hint") }, (at) => edit(variable, "split", { at }))),
    html("p", { class: "hint" }, say("cuts_hint")),
  ];
}

function special(variable, each, index) {
  const others = variable.bins.filter((bin) => !(each.alone && bin.number === each.bin));
  const places = [["", say("own_bin")], ...others.map((bin) => [String(bin.number), say("with_bin", { number: bin.shown_as, label: shortened(bin.label, 28) })])];
  const send = async (event, action, details) => {
    if (!(await edit(variable, action, { special: index, ...details }))) event.target.form.reset();
  };
  return html("form", { class: "row special" },
    html("h3", { title: each.label }, each.label),
    select({ "aria-label": say("bin_of", { label: each.label }), "data-key": `place-${index}`, onchange: (event) => send(event, "move_special", { to: event.target.value ? Number(event.target.value) : null }) }, places, each.alone ? "" : String(each.bin)),
    select({ "aria-label": say("points_of", { label: each.label }), "data-key": `points-${index}`, disabled: each.in_regular_bin, onchange: (event) => send(event, "set_points", { points: event.target.value }) },
      ["own", "neutral", "worst"].map((points) => [points, say(`points_${points}`)]), each.points || "own"),
    !each.rows && html("span", { class: "hint" }, say("no_rows")));
}

export function drawControls(variable) {
  const { name, stamp, locked } = variable;
  draw("heading", [name, stamp, variable.in_card, variable.why, variable.decision, variable.can_go_back, variable.no_card], () => heading(variable));
  draw("controls", [name, stamp], () => !locked && (variable.kind === "numeric" ? typedCuts(variable) : groups(variable)));
  draw("specials", [name, stamp], () => !locked && variable.specials.map((each, index) => special(variable, each, index)));
}
