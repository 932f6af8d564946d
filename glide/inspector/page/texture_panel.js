// The textures that the TMUs are set to, the map of texture memory, and every texture of the frame.

import { button, element, fill, hex, press, span } from "../../picture_viewer/dom.js";
import { currentFrame } from "./frame.js";
import { memoryMap } from "./memory_map.js";
import { decode } from "./server.js";
import { canvasOf, counted, heading, note } from "./text.js";
import { go, view } from "./view.js";

const LARGEST_SIDE = 256;

// Each gives the color to show for a texel.
const CHANNELS = {
  RGBA: (texel) => texel,
  RGB: ([red, green, blue]) => [red, green, blue, 255],
  Alpha: ([, , , alpha]) => [alpha, alpha, alpha, 255],
};
let channels = "RGBA";

// `describe(at, x, y)` gives the start of the readout for the texel under the mouse.
function texelCanvas(colors, width, height, zoom, readout, describe) {
  const shown = new Uint8Array(colors.length);
  for (let at = 0; at < colors.length; at += 4) shown.set(CHANNELS[channels](colors.subarray(at, at + 4)), at);
  const canvas = canvasOf(shown, width, height);
  canvas.style.width = `${width * zoom}px`;
  canvas.onpointermove = ({ offsetX, offsetY }) => {
    const texel = (offset, side) => Math.max(Math.min(Math.floor(offset / zoom), side - 1), 0);
    const [x, y] = [texel(offsetX, width), texel(offsetY, height)];
    const at = y * width + x;
    fill(readout, `${describe(at, x, y)}  rgba(${colors.subarray(4 * at, 4 * at + 4).join(", ")})`);
  };
  return canvas;
}

function textureOf({ title, place, isSampled, texelBytes, levels, table }) {
  const readout = element("p.readout"), large = element("div.large");
  const levelCanvas = ({ width, height, colors, words }, longSide) => {
    const texels = decode(words, Uint16Array), zoom = longSide / Math.max(width, height);
    return texelCanvas(
      decode(colors, Uint8Array),
      width,
      height,
      zoom,
      readout,
      (at, x, y) => `(${x}, ${y})  0x${hex(texels[at], 2 * texelBytes)}`,
    );
  };
  const choose = (number) => {
    fill(large, levelCanvas(levels[number], LARGEST_SIDE));
    press(choices, (_, at) => at === number);
  };
  const choices = levels.map((level, number) =>
    button([levelCanvas(level, 22), `${level.width}x${level.height}`], "Show this level", () => choose(number))
  );
  choose(0);
  return element(
    "details.texture",
    { open: isSampled },
    element(
      "summary",
      {},
      span("name", title),
      span("quiet", place),
      span(`outcome.${isSampled ? "right" : "quiet"}`, isSampled ? "sampled" : "not sampled"),
    ),
    element("div.levels", {}, large, element("div.choices", {}, choices)),
    table &&
      element(
        "div.table",
        {},
        heading(table.name),
        texelCanvas(decode(table.colors, Uint8Array), 32, 8, 8, readout, (at) => `entry ${at}`),
      ),
    readout,
  );
}

function gallery() {
  const frame = currentFrame();
  return frame &&
    element(
      "section",
      {},
      heading(`${counted(frame.textures.length, "texture")} in this frame`),
      element(
        "div.gallery",
        {},
        frame.textures.map(({ title, place, firstCall }, number) =>
          button(
            frame.thumbnail(number),
            `${title}, ${place}. Go to its first draw`,
            () => go({ call: firstCall, group: 0 }),
          )
        ),
      ),
    );
}

export const texturePanel = {
  title: "Textures",
  wanted: () => ["textures", { side: view.side, frame: view.frame, call: view.call }],
  build({ tmus, memories }) {
    const current = element("section"), buttons = element("div.group");
    const show = (name) => {
      channels = name;
      press(buttons.children, (one) => one.textContent === name);
      fill(
        current,
        tmus.map(textureOf),
        !tmus.some((one) => one.isSampled) && note("No texture is sampled in this state."),
      );
    };
    fill(buttons, Object.keys(CHANNELS).map((name) => button(name, "", () => show(name))));
    show(channels);
    return [element("h3", {}, "Current textures", buttons), current, memoryMap(memories), gallery()];
  },
};
