// Undo, saving and the pack, and the banner that says how they went.

import { ask, button, byKey, draw, html } from "./dom.js";
import { reasonsSent } from "./reasons.js";
import { choose, command, page, show } from "./server.js";
import { say } from "./words.js";

async function write(path) {
  if (page.busy) return;
  show({ busy: path });
  await reasonsSent();
  const answer = await command(path);
  show({ busy: null });
  const [first] = page.state.without_reason;
  if (answer || !first || page.stopped) return;
  await choose(first.variable);
  byKey(`reason-${first.kind}`)?.focus();
}

export const save = () => write("save");

async function quit() {
  await reasonsSent();
  const { file, unsaved } = page.state;
  const warning = html("p", {}, say(file ? "quit_warning_file" : "quit_warning", { file }));
  if (unsaved && !(await ask(say("quit_question"), warning, say("quit_confirm"), say("quit_cancel")))) return;
  command("quit", { confirmed: unsaved });
}

function status(state) {
  if (page.busy) return say(`busy_${page.busy}`);
  if (state.ended) return "";
  if (page.stopped) return say("status_stopped");
  if (state.without_reason.length) return say("status_reasons", { count: state.without_reason.length });
  if (state.unsaved) return say(state.file ? "status_unsaved" : "status_edited");
  return say(state.has_saved ? "status_saved" : "status_unchanged");
}

export function drawToolbar(state) {
  const off = page.stopped || state.ended || Boolean(page.busy);
  const step = (name) => button(say(name), name, () => command(name), { disabled: off || !state[name], title: state[name] && say(`${name}_hint`, { variable: state[name] }) });
  draw("toolbar", [state.undo, state.redo, state.unsaved, status(state), off], () => [
    html("h1", {}, say("title"), html("span", {}, state.title)),
    html("span", { id: "status", role: "status", class: state.unsaved || page.stopped ? "unsaved" : "" }, status(state)),
    step("undo"),
    step("redo"),
    state.file && button(say("save"), "save", save, { disabled: off || !state.unsaved, class: "primary" }),
    state.pack && button(say("pack"), "pack", () => write("pack"), { disabled: off, title: state.pack }),
    button(say("quit"), "quit", quit, { disabled: off, title: say("quit_hint") }),
    button(say("done"), "done", () => write("done"), { disabled: off, class: state.file ? null : "primary", title: say(state.file ? "done_hint_file" : "done_hint") }),
  ]);
}

function notice() {
  if (page.state?.in_a_copy) return { kind: "warn", text: say("finished_copy", { message: page.state.in_a_copy }), stays: true };
  if (page.state?.has_quit) return { kind: "inconclusive", text: say("has_quit"), stays: true };
  if (page.state?.ended && page.state.finished) return { kind: "pass", text: say(page.state.file ? "finished_file" : "finished"), stays: true };
  if (page.stopped || page.state?.ended) return { kind: "fail", text: say(page.state?.unsaved ? "stopped_unsaved" : "stopped"), stays: true };
  return page.notice;
}

export function drawBanner() {
  const shown = notice();
  draw("banner", shown, () => shown && html("div", { class: `notice ${shown.kind}` },
    html("span", {}, shown.text),
    !shown.stays && button(say("dismiss"), "dismiss", () => show({ notice: null }))));
}
