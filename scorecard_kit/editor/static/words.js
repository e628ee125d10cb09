// The page's sentences, which are in templates/editor.toml, and its numbers as text.

const words = await (await fetch("words")).json();

export const say = (key, values = {}) => words[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);

export const fixed = (value, digits) =>
  value == null ? "–" : value.toFixed(digits).replace(/^-(?=[0.]*$)/, "").replace("-", "−");

export const signed = (value, digits) => (Number(value.toFixed(digits)) > 0 ? "+" : "") + fixed(value, digits);

export const percent = (value, digits = 1) => (value == null ? "–" : `${fixed(100 * value, digits)}%`);

export const number = (value) => value.toLocaleString("en", { maximumSignificantDigits: 12 }).replace("-", "−");

export const shortened = (text, letters) => (text.length > letters ? `${text.slice(0, Math.max(letters - 1, 1))}…` : text);
