const $ = (selector) => document.querySelector(selector);
const { frames, ignored, limit } = JSON.parse($("#data").textContent);
const frameButtons = [...document.querySelectorAll("nav button")];
const modeButtons = [...$("#modes").children];
const panes = { a: $("#pane-a"), b: $("#pane-b"), difference: $("#pane-difference") };

const CAPTIONS = { a: "A  expected", b: "B  actual", difference: "Difference" };
const ZOOMS = [0.125, 0.25, 0.5, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];
const GRID_FROM_ZOOM = 12;
const WRONG = [255, 92, 138], WORST = [255, 240, 150], TOLERATED = [70, 110, 170];
const REPEATED_BITS = [5, 6, 5].map((bits) =>
  Array.from({ length: 1 << bits }, (_, value) => (value << (8 - bits)) | (value >> (2 * bits - 8))));

// A zoom of null fits the picture to its pane. `centre` and `cursor` are in the picture's pixels.
const state = { frame: 0, buffer: null, mode: "all", flipped: false, zoom: null, centre: null, cursor: null };
let shown = null;
let latestRequest = 0;

// Pixels

async function inflate(blob, Type) {
  const bytes = Uint8Array.from(atob($(`#blob-${blob}`).textContent), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Type(await new Response(stream).arrayBuffer());
}

async function loadPlane(plane) {
  return plane && { ...plane, pixels: await inflate(plane.pixels, plane.isRgb ? Uint8Array : Uint16Array) };
}

const fields = (word) => [word >> 11, (word >> 5) & 63, word & 31];

function colorAt(plane, at) {
  if (plane.isRgb) return [plane.pixels[3 * at], plane.pixels[3 * at + 1], plane.pixels[3 * at + 2]];
  const curves = plane.curves ?? REPEATED_BITS;
  return fields(plane.pixels[at]).map((value, channel) => curves[channel][value]);
}

// Depths crowd into a narrow range, so the greys are spread over what was drawn, leaving out the usual clear values.
function depthShades(planes) {
  let low = 0xffff, high = 0;
  for (const plane of planes) {
    for (const word of plane.pixels) {
      if (word > 0 && word < 0xffff) [low, high] = [Math.min(low, word), Math.max(high, word)];
    }
  }
  const shade = (word) => (word === 0 ? 0 : word === 0xffff ? 255 : 30 + (195 * (word - low)) / (high - low || 1));
  return (plane, at) => Array(3).fill(shade(plane.pixels[at]));
}

function paint({ width, height }, rgbAt) {
  const canvas = new OffscreenCanvas(Math.max(width, 1), Math.max(height, 1));
  const image = new ImageData(canvas.width, canvas.height);
  image.data.fill(255);
  for (let at = 0; at < width * height; at++) image.data.set(rgbAt(at), 4 * at);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function differenceColor(view, steps, [red, green, blue]) {
  if (!steps) return Array(3).fill(14 + (red + 2 * green + blue) / 16);
  if (steps <= view.tolerance) return TOLERATED;
  const heat = Math.log(steps) / Math.log(view.buffer === "aux" ? 0xffff : 63);
  return WRONG.map((value, channel) => value + heat * (WORST[channel] - value));
}

async function load(view) {
  const [a, b] = await Promise.all([view.a, view.b].map(loadPlane));
  const steps = view.steps === null ? null : await inflate(view.steps, Uint16Array);
  const planes = [a, b].filter(Boolean);
  const shade = view.buffer === "aux" ? depthShades(planes) : colorAt;
  const images = {
    a: a && paint(a, (at) => shade(a, at)),
    b: b && paint(b, (at) => shade(b, at)),
    difference: steps && paint(a, (at) => differenceColor(view, steps[at], shade(a, at))),
  };
  const [width, height] = ["width", "height"].map((side) => Math.max(...planes.map((plane) => plane[side])));
  return { view, a, b, steps, images, width, height };
}

// Drawing

function placement(canvas) {
  const { width, height } = canvas.getBoundingClientRect();
  const fit = Math.min((width - 16) / shown.width, (height - 16) / shown.height);
  const zoom = state.zoom ?? (fit < 1 ? fit : Math.floor(fit));
  const [x, y] = state.centre ?? [shown.width / 2, shown.height / 2];
  return { width, height, zoom, left: Math.round(width / 2 - x * zoom), top: Math.round(height / 2 - y * zoom) };
}

function drawPane(pane, layers) {
  const canvas = pane.querySelector("canvas"), context = canvas.getContext("2d");
  const { width, height, zoom, left, top } = placement(canvas);
  [canvas.width, canvas.height] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.imageSmoothingEnabled = zoom < 1;
  const box = ({ x, y, width, height }) => [left + x * zoom, top + y * zoom, width * zoom, height * zoom];
  const outline = (region, color, margin) => {
    const [x, y, across, down] = box(region);
    context.strokeStyle = color;
    context.strokeRect(x - margin, y - margin, across + 2 * margin, down + 2 * margin);
  };

  const split = Math.round(width * $("#slider").value);
  for (const name of layers.toReversed()) {
    const image = shown.images[name];
    context.save();
    if (layers.length > 1 && name === "a") {
      context.rect(0, 0, split, height);
      context.clip();
      context.clearRect(0, 0, split, height);
    }
    context.drawImage(image, ...box({ x: 0, y: 0, width: image.width, height: image.height }));
    context.restore();
  }
  if (zoom >= GRID_FROM_ZOOM) {
    context.fillStyle = "#00000030";
    for (let x = left % zoom; x < width; x += zoom) context.fillRect(x, 0, 1, height);
    for (let y = top % zoom; y < height; y += zoom) context.fillRect(0, y, width, 1);
  }
  if (layers.length > 1) {
    context.fillStyle = "#fff";
    context.fillRect(split - 1, 0, 2, height);
  }
  if (layers[0] === "difference") {
    context.setLineDash([4, 4]);
    for (const region of ignored) outline(region, "#99a1b3", 0.5);
    if (shown.view.bounds) outline(shown.view.bounds, "#ff5c8ab0", 3.5);
    context.setLineDash([]);
  }
  if (state.cursor && zoom >= 4) {
    const pixel = { x: state.cursor[0], y: state.cursor[1], width: 1, height: 1 };
    outline(pixel, "#000", 1.5);
    outline(pixel, "#fff", 0.5);
  }
  pane.firstElementChild.replaceChildren(...layers.map((name) => element("span", CAPTIONS[name], name)));
  $("#zoom").value = `${Math.round(100 * zoom)}%`;
}

function element(tag, textContent, className = "") {
  return Object.assign(document.createElement(tag), { textContent, className });
}

function press(buttons, isPressed) {
  buttons.forEach((button, index) => button.setAttribute("aria-pressed", isPressed(button, index)));
}

function canShow(mode) {
  return mode === "all" || Boolean(mode === "difference" ? shown?.steps : shown?.a && shown?.b);
}

const currentMode = () => (canShow(state.mode) ? state.mode : "all");

function render() {
  const mode = currentMode();
  const layers = {
    all: { a: ["a"], b: ["b"], difference: ["difference"] },
    flip: { a: [state.flipped ? "b" : "a"] },
    slide: { a: ["a", "b"] },
    difference: { difference: ["difference"] },
  }[mode];
  press(modeButtons, (button) => button.value === mode);
  for (const button of modeButtons) button.disabled = !canShow(button.value);
  $("#first").disabled = !shown?.view.first;
  $("#slider").hidden = mode !== "slide";
  $("#absent").hidden = Boolean(shown);
  for (const [name, pane] of Object.entries(panes)) pane.hidden = !shown?.images[layers[name]?.[0]];
  for (const [name, pane] of Object.entries(panes)) if (!pane.hidden) drawPane(pane, layers[name]);
  renderReadout();
}

const hex = (value, digits) => value.toString(16).padStart(digits, "0");

function describePixel(plane, [x, y]) {
  if (!plane || x >= plane.width || y >= plane.height) return "–";
  const at = y * plane.width + x;
  if (shown.view.buffer === "aux") return `0x${hex(plane.pixels[at], 4)}  ${String(plane.pixels[at]).padEnd(5)}`;
  const rgb = colorAt(plane, at), color = `#${rgb.map((byte) => hex(byte, 2)).join("")}`;
  if (plane.isRgb && shown.view.buffer !== "color") return color;
  const word = plane.isRgb ? ((rgb[0] >> 3) << 11) | ((rgb[1] >> 2) << 5) | (rgb[2] >> 3) : plane.pixels[at];
  return `0x${hex(word, 4)} ${`(${fields(word).join(", ")})`.padEnd(12)} ${color}`;
}

function renderReadout() {
  const first = shown?.view.first;
  const cursor = shown && (state.cursor ?? (first && [first.x, first.y]));
  const steps = cursor && shown.steps?.[cursor[1] * shown.width + cursor[0]];
  const unit = shown?.view.buffer === "aux" ? "" : steps === 1 ? " step" : " steps";
  const isIgnored = ({ x, y, width, height }) =>
    cursor[0] >= x && cursor[0] < x + width && cursor[1] >= y && cursor[1] < y + height;
  const verdict = () => (steps ? `off by ${steps}${unit}` : ignored.some(isIgnored) ? "ignored" : "equal");
  $("#position").textContent = cursor ? `${state.cursor ? "" : "first at "}(${cursor.join(", ")})` : "";
  $("#value-a").textContent = cursor ? describePixel(shown.a, cursor) : "–";
  $("#value-b").textContent = cursor ? describePixel(shown.b, cursor) : "–";
  $("#value-steps").textContent = cursor && shown.steps ? verdict() : "";
  $("#value-steps").className = steps ? "" : "equal";
}

// Choosing what to look at

async function select(index, buffer = state.buffer) {
  const frame = frames[index], request = ++latestRequest;
  if (!frame) return;
  Object.assign(state, { frame: index, buffer });
  const view = frame.views.find((candidate) => candidate.buffer === buffer) ?? frame.views[0];
  $("main").ariaBusy = "true";
  const loaded = view ? await load(view) : null;
  if (request !== latestRequest) return;
  if (loaded?.width !== shown?.width || loaded?.height !== shown?.height) {
    Object.assign(state, { zoom: null, centre: null, cursor: null });
  }
  shown = loaded;

  press(frameButtons, (_, at) => at === index);
  frameButtons[index].scrollIntoView({ block: "nearest" });
  const bufferButtons = frame.views.map((candidate) => {
    const button = element("button", candidate.buffer, candidate.equal ? "equal" : "");
    button.onclick = () => select(index, candidate.buffer);
    return button;
  });
  press(bufferButtons, (_, at) => frame.views[at] === view);
  $("#buffers").replaceChildren(...bufferButtons);
  const facts = [...(view?.facts ?? []), ...(frame.problem ? [["", frame.problem]] : [])];
  $("#facts").replaceChildren(...facts.flatMap(([name, value]) => [element("dt", name), element("dd", value)]));
  $("#absent").textContent = limit
    ? `Only the first ${limit} frames that differ have pictures here. For this one, use --frames ${frame.number}.`
    : "Hashes alone have no picture to show.";
  render();
  $("main").ariaBusy = "false";
}

function change(changes) {
  Object.assign(state, changes);
  render();
}

const visibleCanvas = () => $("figure:not([hidden]) canvas");

// `anchor` is the point of the pane that stays over the same part of the picture.
function zoomBy(direction, canvas = visibleCanvas(), anchor = null) {
  if (!shown) return;
  const { width, height, zoom: old, left, top } = placement(canvas);
  const zoom = (direction > 0 ? ZOOMS.find((next) => next > old) : ZOOMS.findLast((next) => next < old)) ?? old;
  const [x, y] = anchor ?? [width / 2, height / 2];
  change({ zoom, centre: [(x - left) / old + (width / 2 - x) / zoom, (y - top) / old + (height / 2 - y) / zoom] });
}

function goToFirstPixel() {
  const first = shown?.view.first;
  if (first) change({ zoom: 16, centre: [first.x + 0.5, first.y + 0.5], cursor: [first.x, first.y] });
}

const fit = () => change({ zoom: null, centre: null });
const flip = () => change({ mode: "flip", flipped: !state.flipped });

function listenTo(canvas) {
  let drag = null;
  canvas.onpointerdown = (event) => {
    const { width } = placement(canvas);
    const onDivider = currentMode() === "slide" && Math.abs(event.offsetX - width * $("#slider").value) < 12;
    drag = { x: event.offsetX, y: event.offsetY, from: placement(canvas), onDivider, moved: false };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (drag) {
      const { width, height, zoom, left, top } = drag.from;
      const [across, down] = [event.offsetX - drag.x, event.offsetY - drag.y];
      drag.moved ||= Math.hypot(across, down) > 3;
      if (drag.onDivider) $("#slider").value = event.offsetX / width;
      else if (drag.moved) state.centre = [(width / 2 - left - across) / zoom, (height / 2 - top - down) / zoom];
    }
    const { zoom, left, top } = placement(canvas);
    const [x, y] = [Math.floor((event.offsetX - left) / zoom), Math.floor((event.offsetY - top) / zoom)];
    change({ cursor: x >= 0 && y >= 0 && x < shown.width && y < shown.height ? [x, y] : null });
  };
  canvas.onpointerup = () => {
    if (drag && !drag.moved && currentMode() === "flip") flip();
    drag = null;
  };
  canvas.onpointercancel = () => (drag = null);

  let wheel = 0; // A touchpad sends many small turns.
  canvas.onwheel = (event) => {
    event.preventDefault();
    wheel += event.deltaMode ? 50 * event.deltaY : event.deltaY;
    if (Math.abs(wheel) < 40) return;
    zoomBy(-wheel, canvas, [event.offsetX, event.offsetY]);
    wheel = 0;
  };
}

const KEYS = {
  ArrowUp: () => state.frame > 0 && select(state.frame - 1),
  ArrowDown: () => state.frame + 1 < frames.length && select(state.frame + 1),
  "+": () => zoomBy(1),
  "=": () => zoomBy(1),
  "-": () => zoomBy(-1),
  0: fit,
  f: flip,
  p: goToFirstPixel,
  ...Object.fromEntries(modeButtons.map((button, index) => [index + 1, () => button.click()])),
};

document.onkeydown = (event) => {
  const action = KEYS[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
};
frameButtons.forEach((button, index) => (button.onclick = () => select(index)));
for (const button of modeButtons) button.onclick = () => change({ mode: button.value });
document.querySelectorAll("canvas").forEach(listenTo);
$("#zoom-in").onclick = () => zoomBy(1);
$("#zoom-out").onclick = () => zoomBy(-1);
$("#fit").onclick = fit;
$("#first").onclick = goToFirstPixel;
$("#slider").oninput = render;
new ResizeObserver(render).observe($("#stage"));
select(0);
