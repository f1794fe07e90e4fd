// Small helpers for the views. The project's text enters the page only through `element`, as text.

const byId = (id) => document.getElementById(id);

function element(tag, className, ...content) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...content);
  return made;
}

function button(className, onClick, ...content) {
  return Object.assign(element("button", className, ...content), { onclick: onClick });
}

const WHOLE = new Intl.NumberFormat("en");
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** A token count, marked with `~` if `source` counts by estimate. */
const cost = (source, tokens, format = WHOLE) => (source.estimated ? "~" : "") + format.format(tokens);
const counted = (count, noun) => `${WHOLE.format(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (part, whole) => `${whole ? ((100 * part) / whole).toFixed(1) : 0}%`;
