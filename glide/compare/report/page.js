// The report's page: the frames that differ, each shown in the picture viewer.

import { $, button, element, fill, fromBase64, listenToKeys, press } from "../../picture_viewer/dom.js";
import { PictureViewer } from "../../picture_viewer/viewer.js";

const { frames, ignored, limit } = JSON.parse($("#data").textContent);
const frameButtons = [...document.querySelectorAll("nav button")];
const chosen = { frame: 0, buffer: null };
let latestRequest = 0;

const viewer = new PictureViewer({
  captions: { a: "A  expected", b: "B  actual", difference: "Difference" },
  marked() {
    const first = viewer.scene?.first;
    return first && { pixel: [first.x, first.y], label: "first at " };
  },
});
const firstButton = button("First pixel", "Key P", goToFirstPixel);

async function inflate(blob, Type) {
  const stream = new Blob([fromBase64($(`#blob-${blob}`).textContent)]).stream();
  return new Type(await new Response(stream.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer());
}

async function loadPlane(plane) {
  return plane && { ...plane, pixels: await inflate(plane.pixels, plane.isRgb ? Uint8Array : Uint16Array) };
}

async function loadScene(view) {
  const [a, b] = await Promise.all([view.a, view.b].map(loadPlane));
  return { ...view, a, b, steps: view.steps === null ? null : await inflate(view.steps, Uint16Array), ignored };
}

async function select(index, buffer = chosen.buffer) {
  const frame = frames[index];
  if (!frame) return;
  const request = ++latestRequest;
  Object.assign(chosen, { frame: index, buffer });
  const view = frame.views.find((candidate) => candidate.buffer === buffer) ?? frame.views[0];
  $("main").ariaBusy = "true";
  const scene = view ? await loadScene(view) : null;
  if (request !== latestRequest) return;

  press(frameButtons, (_, at) => at === index);
  frameButtons[index].scrollIntoView({ block: "nearest" });
  fill(
    $("#buffers"),
    frame.views.map((one) =>
      button(one.buffer, "", () => select(index, one.buffer), { className: one.equal ? "equal" : "" })
    ),
  );
  press($("#buffers").children, (_, at) => frame.views[at] === view);
  const facts = [...(view?.facts ?? []), ...(frame.problem ? [["", frame.problem]] : [])];
  fill($("#facts"), facts.map(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
  firstButton.disabled = !view?.first;
  viewer.show(
    scene,
    limit
      ? `Only the first ${limit} frames that differ have pictures here. For this one, use --frames ${frame.number}.`
      : "Hashes alone have no picture to show.",
  );
  $("main").ariaBusy = "false";
}

function goToFirstPixel() {
  const first = viewer.scene?.first;
  if (!first) return;
  viewer.state.cursor = [first.x, first.y];
  viewer.zoomTo({ x: first.x, y: first.y, width: 1, height: 1 });
}

viewer.zoomButtons.append(firstButton);
$("#buffers").after(viewer.modeButtons, viewer.zoomButtons);
$("main").append(viewer.stage, viewer.slider, viewer.readout);
frameButtons.forEach((one, index) => (one.onclick = () => select(index)));
listenToKeys({
  ...viewer.keys,
  ArrowUp: () => select(chosen.frame - 1),
  ArrowDown: () => select(chosen.frame + 1),
  p: goToFirstPixel,
});
select(0);
