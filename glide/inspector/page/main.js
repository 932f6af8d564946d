// Starts the page. Each module looks after one part of it, and they meet in the view (view.js).

import { $ } from "../../picture_viewer/dom.js";
import { hasTwoTraces } from "./frame.js";
import { locate } from "./call_list.js";
import "./picture.js";
import "./panels.js";
import "./stepping.js";
import "./chart.js";
import "./filmstrip.js";
import "./header.js";
import "./keys.js";
import { pollTimeline } from "./timeline.js";
import { adjust, followAddress, onViewChange, view } from "./view.js";

const NARROWEST = 240;

for (const splitter of document.querySelectorAll(".splitter")) {
  const { sizes } = splitter.dataset;
  splitter.onpointerdown = (event) => splitter.setPointerCapture(event.pointerId);
  splitter.onpointermove = ({ pointerId, clientX }) => {
    if (!splitter.hasPointerCapture(pointerId)) return;
    const width = sizes === "calls" ? clientX : innerWidth - clientX;
    $("main").style.setProperty(`--${sizes}`, `${Math.min(Math.max(width, NARROWEST), innerWidth / 2)}px`);
  };
}

// An address from a run with two traces may name a side that this run lacks.
onViewChange(() => view.side === "b" && !hasTwoTraces && adjust({ side: "a" }));
followAddress(() => locate(view.call));
pollTimeline();
