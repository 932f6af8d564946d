// The picture just after the selected call, in the shared viewer.

import { $, button, fill, press, span } from "../../picture_viewer/dom.js";
import { PictureViewer } from "../../picture_viewer/viewer.js";
import { currentFrame, hasTwoTraces, onFrame, sides } from "./frame.js";
import {
  boundsOf,
  drawPixelMark,
  drawShapes,
  listenToPreview,
  PREVIEWED,
  previewedShapes,
  SELECTED,
} from "./overlay.js";
import { decode, follow, Rank } from "./server.js";
import { counted, swatch } from "./text.js";
import { adjust, go, onViewChange, view } from "./view.js";

const BUFFERS = {
  display: ["Display", "The color buffer through the gamma table. Key C"],
  color: ["Color", "The color buffer as it is stored. Key C again"],
  aux: ["Depth", "The aux buffer. The greys follow the order of its values. Key D"],
  overdraw: ["Overdraw", "How many of the frame's triangles have covered each pixel so far. Key O"],
};

// The shapes of the other trace's call, which is in step with the selected one.
let otherShapes = null;

function selectedShapes() {
  const frame = currentFrame();
  return frame && frame.shapes(...frame.selection);
}

export const viewer = new PictureViewer({
  isLone: !sides.b,
  captions: {
    a: `A  ${sides.a.name}`,
    b: `B  ${sides.b?.name}${hasTwoTraces ? "" : ", whole frame"}`,
    difference: "Difference",
  },
  marked: () => (view.x === null || view.y === null ? null : { pixel: [view.x, view.y], label: "" }),
  overlay(context, placement, layer) {
    const isOtherSide = hasTwoTraces && layer !== view.side && layer !== "difference" && !view.group;
    if (view.outline) drawShapes(context, placement, isOtherSide ? otherShapes : selectedShapes(), SELECTED);
    drawShapes(context, placement, previewedShapes(), PREVIEWED);
    if (view.x !== null && view.y !== null) drawPixelMark(context, placement, view.x, view.y);
  },
  onPick: ([x, y]) => go({ x, y, tab: "pixel" }),
  onChange() {
    const { mode, flipped, zoom, centre } = viewer.state;
    const [cx, cy] = centre?.map((value) => +value.toFixed(2)) ?? [null, null];
    adjust({ mode, flipped: Number(flipped), zoom, cx, cy });
  },
});

export function zoomToSelection() {
  const shapes = selectedShapes();
  if (shapes?.kinds.length) viewer.zoomTo(boundsOf(shapes));
}

export const toggleOutline = () => adjust({ outline: Number(!view.outline) });
export const toggleDim = () => adjust({ dim: Number(!view.dim) });

const planeOf = (plane) =>
  plane && {
    ...plane,
    pixels: decode(plane.pixels, plane.isRgb ? Uint8Array : Uint16Array),
    dimmed: plane.dimmed && decode(plane.dimmed, Uint8Array),
  };

function showScene(answer) {
  const [a, b] = [answer.a, answer.b].map(planeOf), { difference } = answer;
  const steps = answer.steps ? decode(answer.steps, Uint16Array) : difference && new Uint16Array(a.width * a.height);
  const [other] = Object.values(answer.outlines);
  otherShapes = other && { kinds: decode(other.shapeKinds, Uint8Array), points: decode(other.outlines, Float32Array) };
  viewer.show(
    { buffer: answer.buffer, a, b, steps, bounds: difference?.bounds },
    answer.buffer === "aux" ? "There is no aux buffer here." : "There is no picture here.",
  );

  const palette = (a ?? b)?.palette;
  fill(
    $("#picture-notes"),
    difference &&
      (difference.equal
        ? span("right", "The sides are equal here")
        : span("wrong", `${counted(difference.pixels, "pixel")} differ here`)),
    sides.b && Boolean(a) !== Boolean(b) && span("wrong", `Only ${a ? "A" : "B"} has this picture`),
    a && b && !difference && span("wrong", `A is ${a.width}x${a.height}, and B is ${b.width}x${b.height}`),
    palette &&
      span(
        "legend",
        palette.map((color, count) => span("", swatch(color), count === palette.length - 1 ? `${count}+` : count)),
      ),
  );
}

follow({
  rank: Rank.PICTURE,
  wanted: () => ["scene", {
    side: view.side,
    frame: view.frame,
    call: view.call,
    buffer: view.buffer,
    dim: Boolean(view.dim),
  }],
  show: showScene,
  fail(message) {
    viewer.show(null, message);
    fill($("#picture-notes"));
  },
});

const outlineButton = button("Outline", "Outline the selected draw. Key H", toggleOutline);
const dimButton = button("Dim", "Dim the pixels that this frame has not drawn yet. Key M", toggleDim);
const drawButton = button("To draw", "Zoom to the selected draw. Key Z", zoomToSelection);

function showView() {
  const centre = view.cx === null || view.cy === null ? null : [view.cx, view.cy];
  Object.assign(viewer.state, { mode: view.mode, flipped: Boolean(view.flipped), zoom: view.zoom, centre });
  press($("#buffers").children, (one) => one.value === view.buffer);
  press([outlineButton, dimButton], (_, at) => [view.outline, view.dim][at]);
  drawButton.disabled = !selectedShapes()?.kinds.length;
  viewer.render();
}

fill(
  $("#buffers"),
  Object.entries(BUFFERS).map(([buffer, [label, title]]) =>
    button(label, title, () => adjust({ buffer }), { value: buffer })
  ),
);
viewer.zoomButtons.append(drawButton);
$("#picture-tools").append(viewer.zoomButtons, span("group", outlineButton, dimButton));
$("#picture-tools").after(viewer.stage, viewer.slider);
$("#picture-notes").before(viewer.modeButtons);
$("#stepper").before(viewer.readout);
$("#picture").classList.toggle("two-sides", Boolean(sides.b));
listenToPreview(() => viewer.render());
onViewChange(showView);
onFrame(showView);
