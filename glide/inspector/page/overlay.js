// What is drawn over the picture: the outline of the selected draw, that of the one under the mouse, and the pixel.
//
// Shapes are { kinds, points }, with three points for each. Kind 0 is a triangle, and any other is a box.

import { outlineRegion } from "../../picture_viewer/canvas.js";

export const SELECTED = "#d7f75b", PREVIEWED = "#ffffff";
const MANY_SHAPES = 200;
const RING_BELOW_PIXELS = 14;

let previewed = null;
let onPreview = null;

export const previewedShapes = () => previewed;
export const listenToPreview = (listener) => (onPreview = listener);

export function preview(shapes) {
  previewed = shapes;
  onPreview();
}

export function boundsOf({ points }) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (let at = 0; at < points.length; at += 2) {
    [left, right] = [Math.min(left, points[at]), Math.max(right, points[at])];
    [top, bottom] = [Math.min(top, points[at + 1]), Math.max(bottom, points[at + 1])];
  }
  return { x: left, y: top, width: right - left, height: bottom - top };
}

function pathOf({ kinds, points }, first, end, { zoom, left, top }) {
  const path = new Path2D();
  for (let shape = first; shape < Math.min(end, kinds.length); shape++) {
    const [ax, ay, bx, by, cx, cy] = points.subarray(6 * shape, 6 * shape + 6).map((value, at) =>
      value * zoom + (at % 2 ? top : left)
    );
    if (kinds[shape]) {
      path.rect(ax, ay, bx - ax, by - ay);
    } else {
      path.moveTo(ax, ay);
      path.lineTo(bx, by);
      path.lineTo(cx, cy);
      path.closePath();
    }
  }
  return path;
}

// A dark line under the bright one keeps it visible on any picture.
function strokeTwice(context, path, color) {
  for (const [style, width] of [["#000a", 3.5], [color, 1.5]]) {
    Object.assign(context, { strokeStyle: style, lineWidth: width, lineJoin: "round" });
    context.stroke(path);
  }
}

export function drawShapes(context, placement, shapes, color) {
  if (!shapes?.kinds.length) return;
  if (shapes.kinds.length <= MANY_SHAPES) {
    strokeTwice(context, pathOf(shapes, 0, MANY_SHAPES, placement), color);
  } else {
    // One path of thousands of crossing lines is far slower to draw than many short ones.
    Object.assign(context, { strokeStyle: `${color}b0`, lineWidth: 1 / devicePixelRatio });
    for (let first = 0; first < shapes.kinds.length; first += MANY_SHAPES) {
      context.stroke(pathOf(shapes, first, first + MANY_SHAPES, placement));
    }
  }
  const { x, y, width, height } = boundsOf(shapes), { zoom, left, top } = placement;
  if (Math.max(width, height) * zoom < RING_BELOW_PIXELS) {
    const ring = new Path2D();
    ring.arc(left + (x + width / 2) * zoom, top + (y + height / 2) * zoom, RING_BELOW_PIXELS + 4, 0, 2 * Math.PI);
    strokeTwice(context, ring, color);
  }
}

export function drawPixelMark(context, placement, x, y) {
  const { zoom, left, top } = placement, gap = zoom / 2 + 4, path = new Path2D();
  const [middleX, middleY] = [left + (x + 0.5) * zoom, top + (y + 0.5) * zoom];
  for (const [across, down] of [[1, 0], [-1, 0], [0, 1], [0, -1]]) {
    path.moveTo(middleX + across * gap, middleY + down * gap);
    path.lineTo(middleX + across * (gap + 9), middleY + down * (gap + 9));
  }
  strokeTwice(context, path, "#ff5c8a");
  context.lineWidth = 2;
  if (zoom >= 4) outlineRegion(context, placement, { x, y, width: 1, height: 1 }, "#ff5c8a", 1);
}
