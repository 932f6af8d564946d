// Numbers as text, and the small pieces that several panels share.

import { $, button, element, span } from "../../picture_viewer/dom.js";
import { go } from "./view.js";

const TOAST_MS = 6000;

export const whole = (number) => number.toLocaleString("en-US");
export const brief = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 }).format;
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
export const point = (x, y) => `(${+x.toFixed(4)}, ${+y.toFixed(4)})`;

export function bytes(count) {
  const power = count >= 1 << 20 ? 2 : count >= 1 << 10 ? 1 : 0;
  return `${+(count / 1024 ** power).toPrecision(power ? 3 : 4)} ${["B", "KiB", "MiB"][power]}`;
}

export const badge = (side) => span(`badge.${side}`, side.toUpperCase());
export const note = (...children) => element("p.note", {}, ...children);
export const heading = (...children) => element("h2", {}, ...children);

// `place` has the side, frame and call to go to.
export const linkTo = ({ side, frame, call }, label, title = "") =>
  button(label, title, () => go({ side, frame, call, group: 0 }), { className: "link" });

// Splits the text of a call or a write into its name and the rest.
export function callText(text) {
  const end = text.search(/\(| 0x|$/);
  return [span("name", text.slice(0, end)), span("arguments", text.slice(end))];
}

export function swatch([red, green, blue]) {
  const node = span("swatch");
  node.style.background = `rgb(${red} ${green} ${blue})`;
  return node;
}

// A canvas of RGBA bytes, with one canvas pixel for each.
export function canvasOf(colors, width, height) {
  const canvas = element("canvas", { width, height });
  canvas.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(colors), width, height), 0, 0);
  return canvas;
}

let toastTimer = null;

export function toast(message) {
  Object.assign($("#toast"), { textContent: message, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").hidden = true), TOAST_MS);
}
