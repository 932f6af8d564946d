// The history of the picked pixel: each draw that reached it in this frame, stage by stage.

import { button, element, hex, span } from "../../picture_viewer/dom.js";
import { hasTwoTraces, sides } from "./frame.js";
import { preview } from "./overlay.js";
import { ask, whileBusy } from "./server.js";
import { valueRow } from "./state_panel.js";
import { badge, heading, note, point, swatch, toast } from "./text.js";
import { go, view } from "./view.js";

let histories = null;
let touchNodes = [];

const words = ({ color, aux, rgb }) =>
  span("words", swatch(rgb), `0x${hex(color, 4)}`, aux !== null && span("quiet", ` aux 0x${hex(aux, 4)}`));
const isPlayed = (touch) => view.call === null || touch.call <= view.call;

// Goes to the draw that gave the pixel the color that the picture shows, even if that was in an earlier frame.
export async function goToWriter() {
  if (view.x === null || view.y === null) return toast("Click a pixel first.");
  const { side, frame, x, y, call } = view;
  try {
    go({ ...(await whileBusy(ask("last-write", { side, frame, x, y, call }))), group: 0 });
  } catch (error) {
    toast(error.message);
  }
}

function outcome({ rejectedBy, masked, wrote }) {
  if (rejectedBy) return span("outcome.wrong", `fails ${rejectedBy}`);
  if (masked.includes("color")) return span("outcome.masked", `${masked.join(" and ")} masked`);
  return span(
    `outcome.${wrote.length ? "right" : "masked"}`,
    wrote.length ? `writes ${wrote.join(", ")}` : "writes elsewhere",
  );
}

function stageRow({ name, text, color, rejects }, isParting, label = name) {
  return element(
    `div.stage.${rejects ? "rejects" : ""}.${isParting ? "parting" : ""}`,
    {},
    span("label", label),
    span("color", color && swatch(color)),
    span("text", text.replaceAll(" -> ", " → ")),
  );
}

function touchNode(side, frame, touch, partingStage) {
  const select = (event) => {
    const isSelected = view.side === side && view.call === touch.call;
    if (!isSelected && node.open) event.preventDefault();
    go({ side, frame, call: touch.call, group: 0 });
  };
  const shapes = touch.vertices.length ? { kinds: [0], points: Float32Array.from(touch.vertices.flat()) } : null;
  const node = element(
    "details.touch",
    { open: partingStage !== null || (touch.isLastWrite && !histories.parting) },
    element(
      "summary",
      { onclick: select, onpointerenter: () => preview(shapes), onpointerleave: () => preview(null) },
      swatch(touch.after.rgb),
      span("index", touch.call),
      span("name", touch.name),
      outcome(touch),
    ),
    shapes && stageRow({ name: "triangle", text: touch.vertices.map(([x, y]) => point(x, y)).join(" ") }),
    touch.stages.map((stage, at) => stageRow(stage, at === partingStage)),
    touch.decidedBy.length > 0 && heading("Decided by", span("aside", "set by")),
    touch.decidedBy.map((one) => valueRow(one, one.title)),
  );
  touchNodes.push({ side, touch, node });
  return node;
}

function historyOf(side, frame) {
  const { before, after, touches } = histories[side], { parting } = histories;
  return element(
    "section",
    {},
    element("div.end", {}, hasTwoTraces && badge(side), span("quiet", "starts as"), words(before)),
    touches.map((touch, at) => touchNode(side, frame, touch, at === parting?.touch ? parting.stage : null)),
    !touches.length && note("Nothing reaches it in this frame."),
    element("div.end", {}, hasTwoTraces && badge(side), span("quiet", "ends as"), words(after)),
  );
}

function partingOf({ touch, stage }) {
  const stageOn = (side) => histories[side].touches[touch]?.stages[stage] ?? { text: "nothing more" };
  const name = stageOn("a").name ?? stageOn("b").name;
  return element(
    "section.differences",
    {},
    heading(`The histories part${name ? ` at ${name}` : ""}`),
    ["a", "b"].map((side) => stageRow(stageOn(side), false, [badge(side), " ", histories[side].touches[touch]?.call])),
  );
}

export const pixelPanel = {
  title: "Pixel",
  wanted:
    () => (view.x === null || view.y === null
      ? null
      : ["pixel", { side: view.side, frame: view.frame, x: view.x, y: view.y }]),
  idle: () => note("Click a pixel of the picture to see each draw that reached it."),
  build(answer, { side, frame, x, y }) {
    [histories, touchNodes] = [answer, []];
    return [
      element(
        "h3",
        {},
        `Pixel (${x}, ${y})`,
        button("Go to its draw", "The draw that wrote its color. Key G", goToWriter, { className: "action" }),
      ),
      answer.parting && partingOf(answer.parting),
      (side === "a" ? ["a", "b"] : ["b", "a"]).filter((one) => answer[one] && sides[one]).map((one) =>
        historyOf(one, frame)
      ),
    ];
  },
  update() {
    for (const { side, touch, node } of touchNodes) {
      node.ariaCurrent = side === view.side && touch.call === view.call;
      node.classList.toggle("later", side === view.side && !isPlayed(touch));
    }
  },
};
