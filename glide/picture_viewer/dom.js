// Helpers that build a page. They never parse markup, so text from a trace stays text.

export const $ = (selector) => document.querySelector(selector);

// `tag` may name classes too, as in "span.quiet". Children that are null, undefined or false are left out.
export function element(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = Object.assign(document.createElement(name), properties);
  node.classList.add(...classes.filter(Boolean));
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

export const span = (classes, ...children) => element(`span.${classes}`, {}, ...children);

export const button = (label, title, onclick, properties = {}) =>
  element("button", { type: "button", title, onclick, ...properties }, label);

export function press(buttons, isPressed) {
  [...buttons].forEach((one, index) => one.setAttribute("aria-pressed", Boolean(isPressed(one, index))));
}

export const hex = (value, digits) => value.toString(16).padStart(digits, "0");

export function fromBase64(text) {
  const letters = atob(text), bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return bytes;
}

// Calls the action of each key in `keys`, unless the key belongs to the browser or to a text field.
export function listenToKeys(keys) {
  document.addEventListener("keydown", (event) => {
    const action = keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    const isTyping = event.target.matches("input:not([type=range]), select");
    if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    if (action(event) !== false) event.preventDefault();
  });
}
