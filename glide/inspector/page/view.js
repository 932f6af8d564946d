// The view: everything that says what the page shows. It is kept in the page's address.

// `call` is null at the end of the frame. With `group`, the call's whole group is selected. `explained` is the frame
// whose difference the Cause panel explains. A `zoom` of null fits the picture, and `cx` and `cy` are its centre.
const DEFAULTS = {
  frame: 0,
  call: null,
  group: 0,
  side: "a",
  search: "",
  tab: "state",
  x: null,
  y: null,
  explained: null,
  buffer: "display",
  mode: "all",
  flipped: 0,
  outline: 1,
  dim: 0,
  zoom: null,
  cx: null,
  cy: null,
};
const CHOICES = {
  side: ["a", "b"],
  tab: ["state", "call", "pixel", "textures", "cause"],
  buffer: ["display", "color", "aux", "overdraw"],
  mode: ["all", "flip", "slide", "difference"],
};

// Browsers refuse a page that rewrites its address too often.
const ADDRESS_DELAY_MS = 150;

function parse(name, text) {
  if (text === null || text === "") return DEFAULTS[name];
  if (name === "search") return text;
  if (name in CHOICES) return CHOICES[name].includes(text) ? text : DEFAULTS[name];
  const number = Number(text);
  const isValid = name === "zoom"
    ? number >= 0.01 && number <= 64
    : name === "cx" || name === "cy"
    ? Number.isFinite(number)
    : Number.isSafeInteger(number) && number >= 0;
  return isValid ? number : DEFAULTS[name];
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(Object.keys(DEFAULTS).map((name) => [name, parse(name, given.get(name))]));
}

function address() {
  const changed = Object.entries(view).filter(([name, value]) => name === "frame" || value !== DEFAULTS[name]);
  return `#${new URLSearchParams(changed)}`;
}

export const view = readAddress();
const listeners = [];
let timer = null;

export const onViewChange = (listener) => listeners.push(listener);

function writeAddress() {
  clearTimeout(timer);
  history.replaceState(null, "", address());
}

// A small change, such as a step or a zoom, which the browser's Back button passes over.
export function adjust(changes) {
  Object.assign(view, changes);
  clearTimeout(timer);
  timer = setTimeout(writeAddress, ADDRESS_DELAY_MS);
  for (const listener of listeners) listener();
}

// A jump, which the Back button undoes.
export function go(changes) {
  writeAddress();
  const old = location.hash;
  Object.assign(view, changes);
  if (address() !== old) history.pushState(null, "", address());
  adjust({});
}

// An address may give a call without its frame, which then has to be looked up.
const lacksFrame = () => view.call !== null && !new URLSearchParams(location.hash.slice(1)).has("frame");

export function followAddress(locate) {
  const follow = async () => {
    clearTimeout(timer);
    Object.assign(view, readAddress());
    adjust(lacksFrame() ? await locate() : {});
  };
  addEventListener("popstate", follow);
  return follow();
}
