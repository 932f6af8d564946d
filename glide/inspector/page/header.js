// The top of the page: the sides, the verdict, any problems, and saving a frame.

import { $, button, element, fill, press, span } from "../../picture_viewer/dom.js";
import { goToParting } from "./cause_panel.js";
import { hasTwoTraces, sides } from "./frame.js";
import { ask, request, whileBusy } from "./server.js";
import { badge, counted, toast, whole } from "./text.js";
import { onTimelineChange, timeline } from "./timeline.js";
import { go, onViewChange, view } from "./view.js";

export async function saveFrame() {
  const { side, frame } = view, { name, unit } = sides[side];
  const save = async () => {
    const response = await request("save", { side, frame });
    if (response.headers.get("Content-Type") === "application/json") throw new Error((await response.json()).error);
    const stem = name.replace(/(\.[a-z]+)?(\.xz)?$/i, "");
    const download = `${stem}-frame-${frame}.${unit === "call" ? "gtrace" : "vood.xz"}`;
    const href = URL.createObjectURL(await response.blob());
    element("a", { href, download }).click();
    URL.revokeObjectURL(href);
    toast(`Frame ${frame} went to the browser's downloads, as ${download}`);
  };
  await whileBusy(save()).catch((error) => toast(error.message));
}

// Lists the other trace's calls, at the one that is in step with the selected call.
export async function chooseSide(side) {
  if (!hasTwoTraces || side === view.side) return;
  const asked = ask("in-step", { side: view.side, frame: view.frame, call: view.call });
  const calls = view.call === null ? {} : await whileBusy(asked).catch(() => ({}));
  go({ side, call: calls[side] ?? null });
}

function verdict() {
  const { different, compared, isCompared, problems } = timeline;
  const progress = isCompared ? "" : ` of ${whole(compared)} so far`;
  if (different.length && sides.b.isLonePicture) return span("wrong", `The picture differs from frame ${different[0]}`);
  if (different.length) {
    return span("wrong", `${counted(different.length, "frame")}${progress} differ${different.length === 1 ? "s" : ""}`);
  }
  if (!isCompared) {
    return span("quiet", compared ? `No difference in ${counted(compared, "frame")} so far` : "Comparing");
  }
  if (problems.length) return span("wrong", "Not equal: see the message");
  return span("right", sides.b.isLonePicture ? `Frame ${compared - 1} equals the picture` : "No frame differs");
}

document.title = `${sides.a.name}${sides.b ? ` and ${sides.b.name}` : ""} – glide inspect`;
fill(
  $("#sides"),
  ["a", "b"].filter((side) => sides[side]).map((side) => {
    const { name, path, title, facts } = sides[side];
    return element(
      "div",
      { title: [path, title, ...facts].filter(Boolean).join("\n") },
      sides.b && badge(side),
      element("h1", {}, name),
      span("quiet", [...facts, title].filter(Boolean).join(" · ")),
    );
  }),
);
fill(
  $("#side-choice"),
  ["a", "b"].map((side) =>
    button(side.toUpperCase(), "List this side's calls. Key X", () => chooseSide(side), { value: side })
  ),
);
$("#side-choice").hidden = !hasTwoTraces;
Object.assign($("#part"), { hidden: !sides.b, onclick: goToParting });
$("#save").onclick = saveFrame;
onViewChange(() => press($("#side-choice").children, (one) => one.value === view.side));
onTimelineChange(() => {
  // The messages stay as they are while they are the same, so that the user can select and copy one.
  if ($("#problems").textContent !== timeline.problems.join("")) {
    fill(
      $("#problems"),
      timeline.problems.map((text) => element("p", {}, text)),
    );
  }
  fill($("#verdict"), sides.b && verdict());
  $("#verdict").title = timeline.notes.join("\n");
});
