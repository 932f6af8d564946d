// Shows one picture, or two and their difference, with unsmoothed zoom and the values under the mouse.
//
// A scene is { buffer, a, b, steps }. `a` and `b` are planes, and `steps` says how far apart each pixel is. Any of
// those three may be null. A scene may also have a `tolerance`, the `bounds` of the difference, and `ignored` regions.

import { coverParent, drawImages, freshContext, outlineRegion } from "./canvas.js";
import { button, element, fill, press, span } from "./dom.js";
import { describePixel, paint } from "./planes.js";
import { listenToPointer } from "./pointer.js";

const ZOOMS = [0.125, 0.25, 0.5, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];
const MARGIN = 16;
export const MODES = { all: "Side by side", flip: "Flip", slide: "Slide", difference: "Difference" };

export class PictureViewer {
  // A zoom of null fits the picture to its pane. `centre` and `cursor` are in the picture's pixels.
  state = { mode: "all", flipped: false, zoom: null, centre: null, cursor: null };
  scene = null;
  width = 0;
  height = 0;

  // The caller puts `modeButtons`, `zoomButtons`, `stage`, `slider` and `readout` in its page. The options are:
  //   captions      The name of "a", "b" and "difference".
  //   isLone        There is only ever side A.
  //   marked()      The pixel to read out while the mouse is elsewhere, as { pixel, label }, or null.
  //   overlay(context, placement, layer)   Draws over a pane.
  //   onPick(pixel) A pixel was clicked. Without this, a click flips.
  //   onChange()    The user changed `state`.
  constructor(options) {
    this.options = options;
    const modes = Object.entries(MODES).map(([mode, label], index) =>
      button(label, `Key ${index + 1}${mode === "flip" ? ", then F" : ""}`, () => this.change({ mode }), {
        value: mode,
      })
    );
    this.modeButtons = element("div.group", {
      id: "modes",
      role: "group",
      ariaLabel: "Layout",
      hidden: Boolean(options.isLone),
    }, modes);
    this.zoomText = element("output", { id: "zoom" });
    this.zoomButtons = element(
      "div.group",
      { role: "group", ariaLabel: "Zoom" },
      button("−", "Key - or the wheel", () => this.zoomBy(-1), { ariaLabel: "Zoom out" }),
      this.zoomText,
      button("+", "Key + or the wheel", () => this.zoomBy(1), { ariaLabel: "Zoom in" }),
      button("Fit", "Key 0", () => this.fit()),
    );

    const pane = (name) => element("figure", { id: `pane-${name}` }, element("figcaption"), element("canvas"));
    this.panes = { a: pane("a"), b: pane("b"), difference: pane("difference") };
    this.absent = element("p", { id: "absent" });
    this.stage = element("div", { id: "stage" }, Object.values(this.panes), this.absent);
    this.slider = element("input", {
      id: "slider",
      type: "range",
      max: 1,
      step: "any",
      ariaLabel: "Where A gives way to B",
    });
    Object.assign(this.slider, { value: 0.5, oninput: () => this.render() });
    this.readout = element("div", { id: "readout" });

    for (const one of Object.values(this.panes)) listenToPointer(this, one.lastChild);
    new ResizeObserver(() => this.render()).observe(this.stage);
  }

  get keys() {
    const modes = [...this.modeButtons.children].map((one, index) => [index + 1, () => one.click()]);
    const zoomIn = () => this.zoomBy(1);
    return {
      "+": zoomIn,
      "=": zoomIn,
      "-": () => this.zoomBy(-1),
      0: () => this.fit(),
      f: () => this.flip(),
      ...Object.fromEntries(modes),
    };
  }

  // Without a scene, it shows the sentence `absent`.
  show(scene, absent = "") {
    const planes = [scene?.a, scene?.b].filter(Boolean);
    this.scene = planes.length ? scene : null;
    this.images = this.scene ? paint(scene) : {};
    this.absent.textContent = absent;
    if (this.scene) {
      const [width, height] = ["width", "height"].map((side) => Math.max(...planes.map((plane) => plane[side])));
      if (this.width && (width !== this.width || height !== this.height)) {
        Object.assign(this.state, { zoom: null, centre: null, cursor: null });
      }
      Object.assign(this, { width, height });
    }
    this.render();
  }

  change(changes) {
    Object.assign(this.state, changes);
    this.render();
    this.options.onChange?.();
  }

  fit() {
    this.change({ zoom: null, centre: null });
  }

  flip() {
    if (this.canShow("flip")) this.change({ mode: "flip", flipped: !this.state.flipped });
  }

  click(pixel) {
    if (!this.options.onPick && this.mode === "flip") this.flip();
    else if (pixel) this.options.onPick?.(pixel);
  }

  // `anchor` is the point of the pane that stays over the same part of the picture.
  zoomBy(direction, canvas = this.visibleCanvas, anchor = null) {
    if (!this.scene) return;
    const { width, height, zoom: old, left, top } = this.placement(canvas);
    const zoom = (direction > 0 ? ZOOMS.find((next) => next > old) : ZOOMS.findLast((next) => next < old)) ?? old;
    const [x, y] = anchor ?? [width / 2, height / 2];
    this.change({
      zoom,
      centre: [(x - left) / old + (width / 2 - x) / zoom, (y - top) / old + (height / 2 - y) / zoom],
    });
  }

  // Zooms in on a region of the picture as far as leaves room around it, up to `most`.
  zoomTo({ x, y, width, height }, most = 16) {
    if (!this.scene) return;
    const pane = this.placement(this.visibleCanvas);
    const limit = Math.min(most, (0.7 * pane.width) / width, (0.7 * pane.height) / height);
    this.change({ zoom: ZOOMS.findLast((next) => next <= limit) ?? ZOOMS[0], centre: [x + width / 2, y + height / 2] });
  }

  get visibleCanvas() {
    return this.stage.querySelector("figure:not([hidden]) canvas");
  }

  canShow(mode) {
    return mode === "all" || Boolean(mode === "difference" ? this.scene?.steps : this.scene?.a && this.scene?.b);
  }

  get mode() {
    return this.canShow(this.state.mode) ? this.state.mode : "all";
  }

  // A picture that fits is enlarged only by a whole number, so that its dither stays even.
  placement(canvas) {
    const { width, height } = canvas.getBoundingClientRect();
    const fit = Math.max(Math.min((width - MARGIN) / this.width, (height - MARGIN) / this.height), 0.01);
    const onScreen = fit * devicePixelRatio;
    const zoom = this.state.zoom ?? (onScreen < 1 ? fit : Math.floor(onScreen) / devicePixelRatio);
    const [x, y] = this.state.centre ?? [this.width / 2, this.height / 2];
    return { width, height, zoom, left: Math.round(width / 2 - x * zoom), top: Math.round(height / 2 - y * zoom) };
  }

  render() {
    const layers = {
      all: { a: ["a"], b: ["b"], difference: ["difference"] },
      flip: { a: [this.state.flipped ? "b" : "a"] },
      slide: { a: ["a", "b"] },
      difference: { difference: ["difference"] },
    }[this.mode];
    press(this.modeButtons.children, (one) => one.value === this.mode);
    for (const one of this.modeButtons.children) one.disabled = !this.canShow(one.value);
    this.slider.hidden = this.mode !== "slide";
    this.absent.hidden = Boolean(this.scene);
    const panes = Object.entries(this.panes);
    for (const [name, pane] of panes) pane.hidden = !this.scene || !this.images[layers[name]?.[0]];
    this.arrangePanes(panes.filter(([, pane]) => !pane.hidden).length);
    for (const [name, pane] of panes) if (!pane.hidden) this.drawPane(pane, layers[name]);
    this.renderReadout();
  }

  // Chooses the number of columns that lets the pictures be largest.
  arrangePanes(count) {
    const { clientWidth, clientHeight } = this.stage;
    const scale = (columns) =>
      Math.min(clientWidth / columns / this.width, clientHeight / Math.ceil(count / columns) / this.height);
    const columns = [3, 2, 1].filter((one) => one <= count).reduce(
      (best, one) => (scale(one) > 1.2 * scale(best) ? one : best),
      count || 1,
    );
    this.stage.dataset.layout = `${count} in ${columns}`;
    this.stage.style.gridTemplateColumns = `repeat(${columns}, 1fr)`;
  }

  drawPane(pane, layers) {
    const canvas = pane.lastChild;
    coverParent(canvas);
    const context = freshContext(canvas), placement = this.placement(canvas);
    drawImages(
      context,
      placement,
      layers.map((name) => this.images[name]),
      Math.round(placement.width * this.slider.value),
    );
    if (layers[0] === "difference") {
      context.setLineDash([4, 4]);
      for (const region of this.scene.ignored ?? []) outlineRegion(context, placement, region, "#99a1b3", 0.5);
      if (this.scene.bounds) outlineRegion(context, placement, this.scene.bounds, "#ff5c8ab0", 3.5);
      context.setLineDash([]);
    }
    context.save();
    this.options.overlay?.(context, placement, layers[0]);
    context.restore();
    if (this.state.cursor && placement.zoom >= 4) {
      const pixel = { x: this.state.cursor[0], y: this.state.cursor[1], width: 1, height: 1 };
      outlineRegion(context, placement, pixel, "#000", 1.5);
      outlineRegion(context, placement, pixel, "#fff", 0.5);
    }
    fill(pane.firstChild, !this.options.isLone && layers.map((name) => span(name, this.options.captions[name])));
    this.zoomText.value = `${Math.round(100 * placement.zoom)}%`;
  }

  renderReadout() {
    const { scene } = this, marked = this.state.cursor ? null : this.options.marked?.();
    const pixel = scene && (this.state.cursor ?? marked?.pixel);
    const value = (side) =>
      element(
        "span",
        {},
        !this.options.isLone && [span(`badge.${side}`, side.toUpperCase()), " "],
        pixel ? describePixel(scene[side], scene.buffer, pixel) : !this.options.isLone && "–",
      );
    fill(
      this.readout,
      element("span", { id: "position" }, pixel && `${marked?.label ?? ""}(${pixel.join(", ")})`),
      value("a"),
      !this.options.isLone && value("b"),
      pixel && scene.steps && this.verdictAt(pixel),
    );
  }

  verdictAt([x, y]) {
    const { buffer, steps, ignored = [] } = this.scene, count = steps[y * this.width + x];
    const unit = ["aux", "overdraw"].includes(buffer) ? "" : count === 1 ? " step" : " steps";
    const isIgnored = ignored.some((one) =>
      x >= one.x && x < one.x + one.width && y >= one.y && y < one.y + one.height
    );
    return count ? span("wrong", `off by ${count}${unit}`) : span("right", isIgnored ? "ignored" : "equal");
  }
}
