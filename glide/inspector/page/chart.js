// The cost of every frame as one chart, and the selected frame's costs as numbers.

import { freshContext } from "../../picture_viewer/canvas.js";
import { $, button, fill, press, span } from "../../picture_viewer/dom.js";
import { whole } from "./text.js";
import { changeTimeline, MEASURES, onTimelineChange, timeline } from "./timeline.js";
import { adjust, go, onViewChange, view } from "./view.js";

// The distance between two thumbnails. No bar is wider, so in a short trace each stands over its thumbnail.
export const PITCH = 102;
const MARK_HEIGHT = 3;
const canvas = $("#chart");

const frameWidth = () => Math.min(canvas.clientWidth / (timeline.frameCount || 1), PITCH);
const frameAt = (event) => Math.max(Math.min(Math.floor(event.offsetX / frameWidth()), timeline.frameCount - 1), 0);

export const frameView = (frame) => ({ frame, call: null, group: 0 });

export function stepFrame(direction) {
  const frame = view.frame + direction;
  if (frame >= 0 && (frame < timeline.frameCount || !timeline.isCounted)) adjust(frameView(frame));
}

// Where frames are narrower than a pixel, a bar shows the costliest of them, so that no spike is lost.
function drawChart() {
  const context = freshContext(canvas), height = canvas.clientHeight - MARK_HEIGHT - 1, width = frameWidth();
  const perBar = Math.ceil(1 / width), bars = [];
  timeline.costs.forEach((cost, frame) => {
    const bar = Math.floor(frame / perBar);
    bars[bar] = Math.max(bars[bar] ?? 0, cost[timeline.measure]);
  });
  const most = bars.reduce((one, other) => Math.max(one, other), 1), gap = width >= 40 ? 4 : width >= 4 ? 1 : -0.5;
  const drawBar = (frame, frames, cost) => {
    const tall = Math.max(((height - 2) * cost) / most, 1);
    context.fillRect(frame * width, height - tall, Math.max(frames * width - gap, 1), tall);
  };

  context.fillStyle = "#ffffff0e";
  const inView = Math.min(timeline.inView.count, timeline.frameCount - timeline.inView.first);
  context.fillRect(timeline.inView.first * width, 0, Math.max(inView * width, 2), height);
  context.fillStyle = "#3d618a";
  bars.forEach((cost, bar) => drawBar(bar * perBar, perBar, cost));
  context.fillStyle = width >= 40 ? "#a5c25f" : "#d7f75b";
  drawBar(view.frame, 1, width < 4 ? most : (timeline.costs[view.frame]?.[timeline.measure] ?? 0));
  context.fillStyle = "#ff5c8a";
  for (const frame of timeline.different) {
    context.fillRect(frame * width, height + 1, Math.max(width - gap, 2), MARK_HEIGHT);
  }
}

function showFacts() {
  const cost = timeline.costs[view.frame];
  if (document.activeElement !== $("#frame-number")) $("#frame-number").value = view.frame;
  fill($("#frame-count"), `of ${whole(timeline.frameCount)}${timeline.isCounted ? "" : "+"}`);
  MEASURES.forEach((measure, at) => fill($("#costs").children[at].lastChild, cost ? measure.full(cost[at]) : "…"));
  press($("#costs").children, (_, at) => at === timeline.measure);
  drawChart();
}

fill(
  $("#costs"),
  MEASURES.map(({ name }, measure) =>
    button([span("quiet", name), span("")], `Chart the ${name} of each frame`, () => changeTimeline({ measure }))
  ),
);
$("#frame-number").onchange = ({ target }) => {
  if (Number.isSafeInteger(target.valueAsNumber) && target.valueAsNumber >= 0) go(frameView(target.valueAsNumber));
};
$("#frame-number").onkeyup = ({ key, target }) => key === "Enter" && target.blur();
canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  go(frameView(frameAt(event)));
};
canvas.onpointermove = (event) => {
  const frame = frameAt(event), cost = timeline.costs[frame], measure = MEASURES[timeline.measure];
  canvas.title = `Frame ${frame}${cost ? `: ${measure.full(cost[timeline.measure])} ${measure.name}` : ""}`;
  if (event.buttons && frame !== view.frame) adjust(frameView(frame));
};
new ResizeObserver(drawChart).observe(canvas);
onTimelineChange(showFacts);
onViewChange(showFacts);
