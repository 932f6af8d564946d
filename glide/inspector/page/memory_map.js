// A map of each texture memory, in rows from address 0 at the top left.

import { element, fill, span } from "../../picture_viewer/dom.js";
import { decode } from "./server.js";
import { bytes, heading, swatch } from "./text.js";
import { go } from "./view.js";

const COLUMNS = 512, ROWS = 16, ROW_HEIGHT = 8, STRIPE_HEIGHT = 2;
const KINDS = {
  filled: { color: [62, 68, 84], label: "holds data" },
  sampled: { color: [70, 130, 196], label: "sampled in this frame" },
  downloaded: { color: [245, 183, 89], label: "downloaded so far" },
  current: { color: [215, 247, 91], label: "current" },
};

function mapOf({ title, bytes: size, filled, regions }, readout) {
  const canvas = element("canvas", { width: COLUMNS, height: ROWS * ROW_HEIGHT }), context = canvas.getContext("2d");
  const cells = COLUMNS * ROWS, cellBytes = size / cells, owners = new Array(cells);
  const paint = (start, stop, region, shade = 1) => {
    context.fillStyle = `rgb(${KINDS[region.kind].color.map((value) => value * shade).join(" ")})`;
    for (let next = Math.floor(start / cellBytes); next < stop / cellBytes; next++) {
      // A download is only a stripe under a texture that is sampled, so that both show.
      const cell = next % cells, isStripe = region.kind === "downloaded" && owners[cell]?.kind === "sampled";
      const height = isStripe ? STRIPE_HEIGHT : ROW_HEIGHT - 1;
      context.fillRect(cell % COLUMNS, (Math.floor(cell / COLUMNS) + 1) * ROW_HEIGHT - 1 - height, 1, height);
      if (!isStripe) owners[cell] = region;
    }
  };
  const blocks = decode(filled, Uint8Array), blockBytes = size / blocks.length;
  blocks.forEach((isFilled, block) =>
    isFilled && paint(block * blockBytes, (block + 1) * blockBytes, { kind: "filled" })
  );
  // Neighbouring textures take different shades, so that their borders show.
  regions.forEach((region, at) => {
    const shade = region.kind === "sampled" ? 1 - (at % 3) * 0.14 : 1;
    for (const [start, stop] of region.ranges) paint(start, stop, region, shade);
  });

  const cellAt = ({ offsetX, offsetY }) =>
    Math.floor((ROWS * offsetY) / canvas.clientHeight) * COLUMNS + Math.floor((COLUMNS * offsetX) / canvas.clientWidth);
  const callAt = (event) => owners[cellAt(event)]?.call ?? null;
  canvas.onpointermove = (event) => {
    const cell = cellAt(event), region = owners[cell];
    const total = region?.ranges?.reduce((sum, [start, stop]) => sum + stop - start, 0);
    const text = total ? `${region.title}, ${bytes(total)}` : region ? KINDS.filled.label : "all zero";
    fill(readout, `0x${(region?.ranges?.[0][0] ?? cell * cellBytes).toString(16)}  ${text}`);
    canvas.style.cursor = callAt(event) === null ? "" : "pointer";
  };
  canvas.onclick = (event) => callAt(event) !== null && go({ call: callAt(event), group: 0 });
  return [element("p.quiet", {}, `${title}, ${bytes(size)}`), canvas];
}

export function memoryMap(memories) {
  const readout = element("p.readout");
  return element(
    "section.memory",
    {},
    heading("Texture memory"),
    memories.map((memory) => mapOf(memory, readout)),
    readout,
    span("legend", Object.values(KINDS).map(({ color, label }) => span("", swatch(color), label))),
  );
}
