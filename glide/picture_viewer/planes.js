// Turns a buffer's pixels into an image and into text.
//
// A plane is { width, height, pixels }. Its pixels are 16-bit words, or RGB bytes if it has `isRgb`. A plane of
// colours may have `curves`, which give the byte for each value of each RGB565 field. A plane of counts has a
// `palette`. `dimmed` may mark pixels to show in dim greys.

import { hex } from "./dom.js";

const WRONG = [255, 92, 138], WORST = [255, 240, 150], TOLERATED = [70, 110, 170];
const REPEATED_BITS = [5, 6, 5].map((bits) =>
  Array.from({ length: 1 << bits }, (_, value) => (value << (8 - bits)) | (value >> (2 * bits - 8)))
);

const opaque = (red, green, blue) => 0xff000000 | (blue << 16) | (green << 8) | red;
const grey = (level) => opaque(level, level, level);
const dim = (color) => grey(14 + ((color & 255) + 2 * ((color >> 8) & 255) + ((color >> 16) & 255)) / 16);
const fields = (word) => [word >> 11, (word >> 5) & 63, word & 31];

function tableOf(colorOf) {
  const table = new Uint32Array(1 << 16);
  for (let word = 0; word < table.length; word++) table[word] = colorOf(word);
  return table;
}

// Depths crowd together, so the greys follow the order of the values in use. The usual clear values stand apart.
function depthTable(planes) {
  const isUsed = new Uint8Array(1 << 16);
  for (const { pixels } of planes) for (let at = 0; at < pixels.length; at++) isUsed[pixels[at]] = 1;
  const count = isUsed.subarray(1, -1).reduce((sum, one) => sum + one);
  let rank = 0;
  return tableOf((word) =>
    grey(word === 0 ? 0 : word === 0xffff ? 255 : 30 + (195 * (rank += isUsed[word])) / (count || 1))
  );
}

function colorTable({ palette, curves }) {
  if (palette) return tableOf((count) => opaque(...palette[Math.min(count, palette.length - 1)]));
  const [red, green, blue] = curves ?? REPEATED_BITS;
  return tableOf((word) => opaque(red[word >> 11], green[(word >> 5) & 63], blue[word & 31]));
}

function colorsOf(plane, depths) {
  const { pixels } = plane, colors = new Uint32Array(plane.width * plane.height);
  const table = plane.isRgb ? null : (depths ?? colorTable(plane));
  for (let at = 0; at < colors.length; at++) {
    colors[at] = table ? table[pixels[at]] : opaque(pixels[3 * at], pixels[3 * at + 1], pixels[3 * at + 2]);
    if (plane.dimmed?.[at]) colors[at] = dim(colors[at]);
  }
  return colors;
}

// Equal pixels show A in dim greys. The others run from pink to yellow with the size of the difference.
function differenceColors({ buffer, steps, tolerance = 0 }, colors) {
  const most = Math.log(buffer === "aux" ? 0xffff : 63);
  return colors.map((color, at) => {
    if (!steps[at]) return dim(color);
    if (steps[at] <= tolerance) return opaque(...TOLERATED);
    const heat = Math.min(Math.log(steps[at]) / most, 1);
    return opaque(...WRONG.map((value, channel) => value + heat * (WORST[channel] - value)));
  });
}

function imageOf({ width, height }, colors) {
  const canvas = new OffscreenCanvas(Math.max(width, 1), Math.max(height, 1));
  const image = new ImageData(canvas.width, canvas.height);
  new Uint32Array(image.data.buffer).set(colors);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

// The images of a scene's two planes and of their difference. Each is null if the scene lacks it.
export function paint(scene) {
  const depths = scene.buffer === "aux" ? depthTable([scene.a, scene.b].filter(Boolean)) : null;
  const [a, b] = [scene.a, scene.b].map((plane) => plane && colorsOf(plane, depths));
  return {
    a: a && imageOf(scene.a, a),
    b: b && imageOf(scene.b, b),
    difference: scene.steps && imageOf(scene.a, differenceColors(scene, a)),
  };
}

export function describePixel(plane, buffer, [x, y]) {
  if (!plane || x >= plane.width || y >= plane.height) return "–";
  const at = y * plane.width + x, value = plane.pixels[at];
  if (plane.palette) return `${value} triangle${value === 1 ? "" : "s"}`;
  if (buffer === "aux") return `0x${hex(value, 4)}  ${String(value).padEnd(5)}`;
  const rgb = plane.isRgb
    ? [...plane.pixels.subarray(3 * at, 3 * at + 3)]
    : fields(value).map((field, channel) => (plane.curves ?? REPEATED_BITS)[channel][field]);
  const color = `#${rgb.map((byte) => hex(byte, 2)).join("")}`;
  if (plane.isRgb && buffer !== "color") return color;
  const word = plane.isRgb ? ((rgb[0] >> 3) << 11) | ((rgb[1] >> 2) << 5) | (rgb[2] >> 3) : value;
  return `0x${hex(word, 4)} ${`(${fields(word).join(", ")})`.padEnd(12)} ${color}`;
}
