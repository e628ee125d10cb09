// Making elements. Text only ever becomes a text node, so a name or a level cannot be markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => [children].flat(Infinity).filter((child) => child || child === 0);

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (text, key, onclick, attributes = {}) =>
  html("button", { type: "button", "data-key": key, onclick, ...attributes }, text);

export const select = (attributes, options, chosen) =>
  html("select", attributes, options.map(([value, text]) => html("option", { value, selected: value === chosen }, text)));

export const byKey = (key) => document.querySelector(`[data-key="${CSS.escape(key)}"]`);

const drawnFrom = new Map();

// Draws a part of the page if its data have changed. The focus goes back to the element with the same data-key.
export function draw(id, data, build) {
  const text = JSON.stringify(data);
  if (drawnFrom.get(id) === text) return;
  drawnFrom.set(id, text);
  const part = document.getElementById(id);
  const key = part.contains(document.activeElement) && document.activeElement.dataset.key;
  part.replaceChildren(...present(build()));
  if (!key) return;
  const same = byKey(key);
  (same && !same.disabled ? same : part.querySelector("[tabindex='0'], button:enabled"))?.focus({ preventScroll: true });
}

export const forget = (...ids) => ids.forEach((id) => drawnFrom.delete(id));

// A list is one stop for Tab, and the arrow keys move within it.
export function arrowKeys(event) {
  const items = [...event.currentTarget.querySelectorAll("button[tabindex]:not([hidden])")];
  const place = items.indexOf(document.activeElement);
  const to = { ArrowDown: place + 1, ArrowRight: place + 1, ArrowUp: place - 1, ArrowLeft: place - 1, Home: 0, End: items.length - 1 };
  const next = place >= 0 && items[to[event.key]];
  if (!next) return null;
  event.preventDefault();
  items.forEach((item) => (item.tabIndex = item === next ? 0 : -1));
  next.focus();
  return next;
}

// Resolves to the form's fields, or to null if it is cancelled.
export function ask(title, body, confirm, cancel) {
  return new Promise((resolve) => {
    const form = html("form", { method: "dialog" }, html("h2", { id: "question" }, title), body,
      html("div", { class: "row end" },
        button(cancel, "cancel", () => dialog.close()),
        html("button", { value: "yes", class: "primary" }, confirm)));
    const dialog = html("dialog", { "aria-labelledby": "question" }, form);
    dialog.addEventListener("close", () => {
      resolve(dialog.returnValue === "yes" ? Object.fromEntries(new FormData(form)) : null);
      dialog.remove();
    });
    document.body.append(dialog);
    dialog.showModal();
  });
}
