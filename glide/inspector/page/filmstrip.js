// A row of thumbnails. It scrolls by itself, because an hour of frames is wider than a browser lets an element be.

import { $, element, fill, span } from "../../picture_viewer/dom.js";
import { frameView, PITCH } from "./chart.js";
import { firstWhere } from "./frame.js";
import { changeTimeline, MEASURES, onTimelineChange, timeline } from "./timeline.js";
import { go, onViewChange, view } from "./view.js";

const strip = $("#filmstrip"), cards = new Map();
let scrolled = 0, revealed = null;

function newCard(frame) {
  const card = element(
    "button",
    { type: "button", value: frame, onclick: () => go(frameView(frame)) },
    element("img", { alt: "", draggable: false }),
    span("number", frame),
    span("cost"),
  );
  strip.append(card);
  return card;
}

function render() {
  const width = strip.clientWidth, count = timeline.frameCount;
  if (view.frame !== revealed && view.frame < count) {
    const left = view.frame * PITCH;
    if (left < scrolled || left + PITCH > scrolled + width) scrolled = left + (PITCH - width) / 2;
    revealed = view.frame;
  }
  scrolled = Math.max(Math.min(scrolled, count * PITCH - width), 0);
  const first = Math.floor(scrolled / PITCH), end = Math.min(Math.ceil((scrolled + width) / PITCH), count);

  for (const [frame, card] of cards) {
    if (frame >= first && frame < end) continue;
    card.remove();
    cards.delete(frame);
  }
  for (let frame = first; frame < end; frame++) {
    if (!cards.has(frame)) cards.set(frame, newCard(frame));
    const card = cards.get(frame), cost = timeline.costs[frame], { different } = timeline;
    card.style.left = `${frame * PITCH - scrolled}px`;
    card.ariaCurrent = frame === view.frame;
    card.classList.toggle(
      "different",
      different[firstWhere(different.length, (at) => different[at] >= frame)] === frame,
    );
    if (cost && !card.firstChild.src) card.firstChild.src = `thumbnails/${frame}`;
    fill(card.lastChild, cost && MEASURES[timeline.measure].brief(cost[timeline.measure]));
  }
  const { inView } = timeline;
  if (inView.first !== first || inView.count !== end - first) changeTimeline({ inView: { first, count: end - first } });
}

strip.onwheel = (event) => {
  event.preventDefault();
  scrolled += (event.deltaX + event.deltaY) * (event.deltaMode ? 50 : 1);
  render();
};
new ResizeObserver(render).observe(strip);
onTimelineChange(render);
onViewChange(render);
