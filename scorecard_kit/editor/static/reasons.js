// The reason for each edit. Every keystroke goes to the server, so that a reload loses none.

import { byKey, draw, html } from "./dom.js";
import { page, post } from "./server.js";
import { say } from "./words.js";

const tab = crypto.randomUUID();
const sending = new Set();
let keystroke = 0;

export const reasonsSent = () => Promise.all(sending);

function send(variable, kind, text) {
  const was = page.state.variable.reasons.find((reason) => reason.kind === kind)?.text ?? "";
  const sent = post("reason", { variable, kind, text, was, tab, keystroke: ++keystroke }, { keepalive: true }).then(() => {
    sending.delete(sent);
    drawReasons(page.state.variable);
  });
  sending.add(sent);
}

const note = (text) => html("p", { class: "recorded" }, text);

function field(variable, { kind, text, earlier }) {
  const input = html("input", {
    value: text, maxlength: 2000, required: true, "data-key": `reason-${kind}`,
    placeholder: say(["automatic", "release"].includes(kind) ? "reason_needed_for_trail" : "reason_needed"),
    oninput: () => send(variable, kind, input.value),
  });
  return [earlier && note(earlier), html("label", {}, say(`reason_${kind}`), input)];
}

export function drawReasons({ name, recorded, reasons }) {
  draw("reasons", [name, recorded, reasons.map(({ kind, earlier }) => [kind, earlier])], () => [recorded.map(note), reasons.map((reason) => field(name, reason))]);
  if (sending.size || page.stopped) return;
  for (const { kind, text } of reasons) {
    const input = byKey(`reason-${kind}`);
    if (input.value !== text) input.value = text;
  }
}
