// The selected call in full, with what it wrote to the chip.

import { element, span } from "../../picture_viewer/dom.js";
import { hasTwoTraces } from "./frame.js";
import { badge, counted, heading, note, whole } from "./text.js";
import { view } from "./view.js";

// Each vertex of an array gets a line.
const field = (name, text) =>
  element(
    "div.value",
    {},
    span("label", name),
    span("text", text.replace(/^\[(\{.*)\]$/, "$1").replaceAll("}, {", "}\n{")),
  );

function describe(side, call) {
  const more = call.writeCount - call.writes.length;
  return element(
    "section",
    {},
    element("h3", {}, hasTwoTraces && badge(side), span("name", call.name), span("quiet", call.place)),
    call.summary && note(call.summary),
    call.notices.map(([kind, message]) => note(span("notice", kind), " ", message)),
    call.arguments.map(([name, text]) => field(name, text)),
    call.result && field("returns", call.result),
    heading(call.writeCount ? `${counted(call.writeCount, "write")} to the chip` : "No write to the chip"),
    call.writes.map((text) => element("p.write", {}, text)),
    more > 0 && note(`… and ${whole(more)} more`),
  );
}

export const callPanel = {
  title: "Call",
  wanted: () => ["call", { side: view.side, frame: view.frame, call: view.call }],
  build: (answer) => Object.entries(answer).map(([side, call]) => describe(side, call)),
};
