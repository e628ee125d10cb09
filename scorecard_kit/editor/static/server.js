// Talking to the server, which holds all of the state.

export const page = { state: null, chosen: new URLSearchParams(location.hash.slice(1)).get("variable"), notice: null, stopped: false, busy: null };

let redraw = () => {};
let queue = Promise.resolve();

const query = (more = {}) => new URLSearchParams({ variable: page.chosen ?? "", ...more });

// An answer that is older than the one on the page, or is about another variable, is dropped.
function accept(state, askedFor) {
  page.stopped = false;
  if (askedFor === page.chosen && state.tick >= (page.state?.tick ?? 0)) {
    page.state = state;
    page.chosen = state.variable.name;
  }
}

async function request(path, more, options) {
  const askedFor = page.chosen;
  let answer = null;
  try {
    const response = await fetch(`${path}?${query(more)}`, options);
    answer = await response.json();
    if (response.status === 403) throw new Error(answer.error); // another editor now has the port
    if (answer.state) accept(answer.state, askedFor);
    if (answer.error) page.notice = { kind: "fail", text: answer.error };
    else if (answer.message) page.notice = { kind: answer.kind, text: answer.message };
  } catch {
    page.stopped = true;
    answer = null;
  }
  redraw();
  return answer && !answer.error ? answer : null;
}

export const post = (path, body, options = {}) =>
  request(path, {}, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), ...options });

// Commands go one at a time, each on the revision that the one before it left.
export function command(path, body = {}) {
  const sent = queue.then(() => {
    page.notice = null;
    return post(path, { revision: page.state.revision, ...(typeof body === "function" ? body() : body) });
  });
  queue = sent;
  return sent;
}

// The stamp says which bins were on the page, so that an edit is never made to others.
export const edit = (variable, action, details = {}) =>
  command("edit", { variable: variable.name, stamp: variable.stamp, action, ...details });

export function choose(name) {
  page.chosen = name;
  history.replaceState(null, "", `#${query()}`);
  return request("state");
}

export function show(changes) {
  Object.assign(page, changes);
  redraw();
}

// The server answers when something changes: the card, the findings, or an edit in another tab.
export async function follow(onChange) {
  redraw = onChange;
  while (!page.state?.ended) {
    // A browser allows a server few connections, so a tab that is out of sight holds none.
    if (document.hidden && page.state) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
    const answer = await request("state", page.state && !page.stopped ? { after: page.state.tick } : {});
    if (!answer) await new Promise((resolve) => setTimeout(resolve, 2000));
  }
}
