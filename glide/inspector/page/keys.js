// The keys, and the dialog that lists them.

import { $, element, fill, listenToKeys } from "../../picture_viewer/dom.js";
import { stepItem, toggleSelectedGroup } from "./call_list.js";
import { goToParting, nextDifferentFrame } from "./cause_panel.js";
import { frameView, stepFrame } from "./chart.js";
import { sides } from "./frame.js";
import { chooseSide, saveFrame } from "./header.js";
import { stepTab } from "./panels.js";
import { toggleDim, toggleOutline, viewer, zoomToSelection } from "./picture.js";
import { goToWriter } from "./pixel_panel.js";
import { whileBusy } from "./server.js";
import { goToEnd, goToStart, stepDraw, stepGroup } from "./stepping.js";
import { heading, toast } from "./text.js";
import { adjust, go, view } from "./view.js";

const HELP = {
  Stepping: [
    ["← →", "The frame before or after. With Shift, ten frames"],
    ["↑ ↓", "The line of the list above or below"],
    ["Shift+↑ Shift+↓", "The draw before or after"],
    ["PgUp PgDn", "The group before or after"],
    ["Home End", "The start or the end of the frame"],
    ["Enter", "Open or close the group"],
    ["/", "Search, or go to a call by its number"],
  ],
  Looking: [
    ["C D O", "Color, depth or overdraw"],
    ["+ - 0", "Zoom in, zoom out, or fit"],
    ["Z", "Zoom to the selected draw"],
    ["H", "Hide or show its outline"],
    ["M", "Dim what this frame has not drawn yet"],
    ["G", "Go to the draw that wrote the picked pixel"],
    ["[ ]", "The panel before or after"],
    ["S", "Save the frame as a trace"],
  ],
  "With a second side": [
    ["P", "Go to where they part"],
    ["N", "The next frame that differs"],
    ["X", "List the other side's calls"],
    ["1 2 3 4", "Side by side, flip, slide or difference"],
    ["F", "Flip between the sides"],
  ],
};

const stepLine = (direction) => (event) => (event.shiftKey ? stepDraw : stepItem)(direction);
const stepFrames = (direction) => (event) => stepFrame(direction * (event.shiftKey ? 10 : 1));
const toggleBuffer = (buffer) => () => adjust({ buffer: view.buffer === buffer ? "display" : buffer });
const toggleHelp = () => ($("#keys").open ? $("#keys").close() : $("#keys").showModal());

function goToNextDifference() {
  if (sides.b) {
    whileBusy(nextDifferentFrame(view.frame + 1)).then(
      (frame) => go(frameView(frame)),
      (error) => toast(error.message),
    );
  }
}

listenToKeys({
  ...viewer.keys,
  ArrowLeft: stepFrames(-1),
  ArrowRight: stepFrames(1),
  ArrowUp: stepLine(-1),
  ArrowDown: stepLine(1),
  PageUp: () => stepGroup(-1),
  PageDown: () => stepGroup(1),
  Home: goToStart,
  End: goToEnd,
  Enter: ({ target }) => !target.matches("button, summary") && toggleSelectedGroup(),
  "/": () => $("#search").select(),
  c: () => adjust({ buffer: view.buffer === "display" ? "color" : "display" }),
  d: toggleBuffer("aux"),
  o: toggleBuffer("overdraw"),
  z: zoomToSelection,
  h: toggleOutline,
  m: toggleDim,
  g: goToWriter,
  "[": () => stepTab(-1),
  "]": () => stepTab(1),
  s: saveFrame,
  p: goToParting,
  n: goToNextDifference,
  x: () => chooseSide(view.side === "a" ? "b" : "a"),
  "?": toggleHelp,
});

fill(
  $("#keys"),
  Object.entries(HELP).map(([title, rows]) => [
    heading(title),
    element(
      "dl",
      {},
      rows.map(([keys, meaning]) => [
        element("dt", {}, keys.split(" ").map((key) => element("kbd", {}, key))),
        element("dd", {}, meaning),
      ]),
    ),
  ]),
);
$("#show-keys").onclick = $("#keys").onclick = toggleHelp;
