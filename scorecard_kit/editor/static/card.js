// What the edits do: the figures, the bins' table, the findings and the hold-outs.

import { colourOf } from "./axes.js";
import { ask, button, draw, html } from "./dom.js";
import { choose, command } from "./server.js";
import { fixed, number, percent, say, signed } from "./words.js";

const tile = (id, title, figure, notes, pending) =>
  html("div", { id, class: pending ? "tile pending" : "tile", "aria-busy": pending && "true" },
    html("span", {}, title), html("strong", {}, figure), notes.map((note) => note && html("small", {}, note)));

function figures(card, variable, inferred) {
  const lost = variable.automatic_iv - variable.iv;
  const ivNotes = variable.edited
    ? [say(Math.abs(lost) < 0.00005 ? "iv_same" : lost < 0 ? "iv_gained" : "iv_lost", { iv: fixed(Math.abs(lost), 4) }), say("iv_automatic", { iv: fixed(variable.automatic_iv, 3) })]
    : [say(variable.supplied ? "supplied_bins" : "automatic_bins")];
  const giniNotes = card.change == null ? [!inferred && say("as_fitted")] : [
    say("since_start", { change: signed(card.change, 4) }),
    card.last_change != null && say("last_edit", { change: signed(card.last_change, 4) }),
  ];
  const population = inferred && say("with_inferred");
  const knownIv = inferred && say("iv_on_known", { iv: fixed(variable.known_iv, 3) });
  return [
    html("div", { class: "tiles" },
      tile("iv", say("variable_iv"), fixed(variable.iv, 3), [population, ...ivNotes, knownIv]),
      tile("gini", say("card_gini"), fixed(card.gini, 3), [population, ...giniNotes], card.pending),
      card.out_of_fold != null && tile("out-of-fold", say("out_of_fold"), fixed(card.out_of_fold, 3), [say(inferred ? "on_known" : "development"), card.by_hand && say("flattered")], card.pending)),
    card.by_hand && card.out_of_fold != null && html("p", { class: "hint" }, say("out_of_fold_caution")),
  ];
}

function news(card, canUndo) {
  if (card.error) {
    return html("div", { class: card.pending ? "notice fail pending" : "notice fail" },
      html("span", {}, html("b", {}, say("no_card")), " ", card.error),
      canUndo && button(say("undo"), "undo-fault", () => command("undo")));
  }
  const lines = [
    ...card.left.map(({ name, why }) => [html("b", {}, say("left_card", { variable: name })), " ", why]),
    card.entered.length > 0 && html("b", {}, say("entered_card", { variables: card.entered.join(", ") })),
  ].filter(Boolean);
  return lines.length > 0 && html("div", { class: `notice inconclusive${card.pending ? " pending" : ""}` }, html("div", {}, lines.map((line) => html("p", {}, line))));
}

const table = (label, columns, rows) => html("table", { "aria-label": label },
  html("thead", {}, html("tr", {}, columns.map((key) => html("th", { scope: "col" }, say(`column_${key}`))))), html("tbody", {}, rows));

function binsTable(variable, pending) {
  const points = (bin) => (variable.points ? number(variable.points[bin.number]) : pending ? "…" : "–");
  return table(say("bins"), ["bin", "rows", "share", "bad_rate", "woe", "points"], variable.bins.map((bin) => html("tr", {},
    html("th", { scope: "row", title: bin.label }, html("div", {},
      html("span", { class: `swatch ${colourOf(bin.number)}` }, bin.shown_as), html("span", { class: "label" }, bin.label),
      bin.set_points && html("span", { class: "tag edited" }, say(`tag_${bin.set_points}`)))),
    html("td", { class: bin.flag ? "warn" : null }, number(bin.rows)),
    html("td", {}, percent(bin.share)),
    html("td", { title: say("interval", { low: percent(bin.low), high: percent(bin.high) }) }, percent(bin.bad_rate)),
    html("td", {}, fixed(bin.woe, 2)),
    html("td", { class: pending ? "points pending" : "points" }, points(bin)))));
}

function findings({ pending, items }, variable, card, inferred) {
  const item = (finding) => html("li", {},
    html("span", { class: `tag ${finding.status}` }, say(`status_${finding.status}`)),
    html("span", {},
      finding.is_new && html("b", {}, say("new_finding"), " "),
      finding.variable && finding.variable !== variable.name && [button(finding.variable, `finding-${finding.id}`, () => choose(finding.variable), { class: "link" }), ": "],
      finding.message));
  const others = items.filter((finding) => finding.variable !== variable.name);
  const nothing = html("p", { class: "hint" }, say(pending ? "checking" : card.error ? "not_checked" : "nothing_open"));
  return [
    html("h3", {}, say("findings_on", { variable: variable.name })),
    inferred && html("p", { class: "hint" }, say("findings_inferred")),
    variable.problems.length ? html("ul", { id: "problems" }, variable.problems.map(item)) : nothing.cloneNode(true),
    html("h3", {}, say("findings_on_card"), pending && others.length > 0 && html("small", {}, say("checking"))),
    others.length ? html("ul", { class: pending ? "pending" : null }, others.map(item)) : nothing,
  ];
}

async function reveal(file) {
  const body = [html("p", {}, say("hold_out_warning")), html("p", {}, say(file ? "hold_out_record_file" : "hold_out_record", { file }))];
  if (await ask(say("hold_out_question"), body, say("hold_out_confirm"), say("hold_out_cancel"))) command("hold-outs", { confirmed: true });
}

function holdOuts({ names, shown, rows }, file, pending, inferred) {
  if (!names.length) return null;
  if (!shown) return html("div", { class: "row" }, html("span", { class: "hint spacer" }, say("hold_out_hidden")), button(say("hold_out_show"), "hold-outs", () => reveal(file)));
  const row = (each) => html("tr", { class: pending ? "pending" : null }, html("th", { scope: "row" }, say(`sample_${each.sample}`), inferred && [" ", html("span", { class: "hint" }, say(each.inferred ? "tag_inferred" : "tag_known"))]),
    [number(each.rows), percent(each.bad_rate), fixed(each.gini, 3), fixed(each.psi, 3)].map((text) => html("td", {}, text)));
  return [table(say("hold_outs"), ["sample", "rows", "bad_rate", "gini", "psi"], rows.map(row)), html("p", { class: "hint" }, say("hold_out_recorded"))];
}

export function drawCard(state) {
  const { card, variable, inferred } = state;
  draw("figures", [card, variable.iv, variable.automatic_iv, variable.known_iv, variable.edited], () => figures(card, variable, inferred));
  draw("card-news", [card.error, card.left, card.entered, card.pending, state.undo], () => news(card, state.undo));
  draw("table", [variable.bins, variable.points, card.pending], () => [inferred && html("p", { class: "hint" }, say("table_inferred")), binsTable(variable, card.pending)]);
  draw("findings", [state.findings, variable.name, variable.problems, card.error], () => findings(state.findings, variable, card, inferred));
  draw("hold-outs", [state.hold_outs, state.findings.pending], () => holdOuts(state.hold_outs, state.file, state.findings.pending, inferred));
  draw("spoken", [card.pending, card.gini, state.revision], () => !card.pending && state.revision > 0 && say("spoken", { bins: variable.bins.length, iv: fixed(variable.iv, 3), gini: fixed(card.gini, 3) }));
}
