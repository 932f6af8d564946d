// Why a frame differs between the sides, and the jump to where they part.

import { button, element, span } from "../../picture_viewer/dom.js";
import { hasTwoTraces, sides } from "./frame.js";
import { ask, whileBusy } from "./server.js";
import { badge, callText, counted, heading, linkTo, note, toast } from "./text.js";
import { timeline } from "./timeline.js";
import { go, view } from "./view.js";

const WAIT_MS = 100;

// The first frame that differs from `start` on, or else the first of all. It waits for the comparison to get there.
export async function nextDifferentFrame(start) {
  const find = () => timeline.different.find((frame) => frame >= start);
  while (find() === undefined && !timeline.isCompared) {
    if (timeline.failure) throw new Error(timeline.failure);
    await new Promise((resolve) => setTimeout(resolve, WAIT_MS));
  }
  const frame = find() ?? timeline.different[0];
  if (frame === undefined) throw new Error("No frame differs.");
  return frame;
}

// In a long trace, the comparison may be far behind the frame in view. That frame is then compared by itself first.
async function nextDivergence() {
  const isAhead = !timeline.isCompared && view.frame >= timeline.compared;
  const here = isAhead && (await ask("divergence", { frame: view.frame }).catch(() => null));
  return here || ask("divergence", { frame: await nextDifferentFrame(view.frame) });
}

export async function goToParting() {
  const jump = async () => {
    const { frame, draws, pixel, partingPixel, buffer } = await nextDivergence();
    const draw = draws.find(({ side }) => side === view.side) ?? draws[0] ?? { side: view.side, frame, call: null };
    const [x, y] = partingPixel ?? pixel ?? [null, null];
    go({
      side: draw.side,
      frame: draw.frame,
      call: draw.call,
      group: 0,
      search: "",
      x,
      y,
      buffer: buffer === "aux" ? "aux" : "display",
      tab: "cause",
      explained: frame,
    });
  };
  if (sides.b) await whileBusy(jump()).catch((error) => toast(error.message));
}

const callRow = (place) =>
  element(
    "div.place",
    {},
    hasTwoTraces && badge(place.side),
    linkTo(place, `${sides[place.side].unit} ${place.call}`),
    span("quiet", `frame ${place.frame}`),
    element("p", {}, callText(place.text)),
  );

const bothValues = (name, a, b) =>
  element("div.value", {}, span("label", name), span("text", badge("a"), ` ${a}\n`, badge("b"), ` ${b}`));

const listSection = (title, rows) => rows.length > 0 && element("section", {}, heading(title), rows);

function causeSection({ what, values, detail, places }) {
  const lead = values ? bothValues(what, ...values) : note(what === "draw" ? "The draws themselves differ." : what);
  return element("section.differences", {}, heading("The cause"), lead, detail && note(detail), places.map(callRow));
}

export const causePanel = {
  title: "Cause",
  wanted: () => (view.explained === null ? null : ["divergence", { frame: view.explained }]),
  idle: () =>
    note(button("Find where the sides part", "Key P", goToParting, { className: "link" }), ", from this frame on."),
  build({ frame, problem, buffers, pixel, isLastWrite, draws, cause, settings }) {
    const amounts = buffers.map((
      [name, pixels],
    ) => (pixels === null ? name : `${counted(pixels, "pixel")} of ${name}`));
    const goToPixel = () => go({ frame, call: null, group: 0, x: pixel[0], y: pixel[1], tab: "pixel" });
    return [
      element("h3", {}, `Frame ${frame} differs`),
      note(
        [problem, amounts.join(", ")].filter(Boolean).join("; "),
        ". ",
        pixel &&
          [
            "The first is ",
            button(`pixel (${pixel.join(", ")})`, "Show its history", goToPixel, { className: "link" }),
            ".",
          ],
      ),
      cause && causeSection(cause),
      listSection(isLastWrite ? "That pixel was last written by" : "The buffers part after", draws.map(callRow)),
      listSection("There, the cards differ in", settings.map((one) => bothValues(...one))),
      timeline.notes.map((text) => note(text)),
    ];
  },
};
