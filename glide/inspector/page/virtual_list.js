// A scrolling list that builds only the items in view, so its length costs almost nothing.

import { element } from "../../picture_viewer/dom.js";
import { firstWhere } from "./frame.js";

const SPARE_PIXELS = 200;

export class VirtualList {
  items = [];
  tops = [0];
  nodes = new Map();

  // An item is a number. `onRender(items)` is told which are in view.
  constructor(root, { heightOf, build, onRender }) {
    Object.assign(this, { root, heightOf, build, onRender });
    this.window = element("div.window");
    this.spacer = element("div", {}, this.window);
    root.append(this.spacer);
    root.onscroll = () => this.showWindow();
    new ResizeObserver(() => this.render()).observe(root);
  }

  setItems(items) {
    this.items = items;
    this.tops = new Uint32Array(items.length + 1);
    items.forEach((item, at) => (this.tops[at + 1] = this.tops[at] + this.heightOf(item)));
    this.spacer.style.height = `${this.tops.at(-1)}px`;
    this.render();
  }

  // An item just out of view is scrolled to the edge, and one that is far away to the middle.
  reveal(item) {
    const at = this.items.indexOf(item), { scrollTop, clientHeight } = this.root;
    if (at < 0) return;
    const nearest = Math.min(Math.max(scrollTop, this.tops[at + 1] - clientHeight), this.tops[at]);
    this.root.scrollTop = Math.abs(nearest - scrollTop) > SPARE_PIXELS ? this.tops[at] - clientHeight / 2 : nearest;
  }

  // Builds the items in view again.
  render() {
    this.nodes.clear();
    this.showWindow();
  }

  // Scrolling builds only the items that come into view, and leaves the others in place.
  showWindow() {
    const { scrollTop, clientHeight } = this.root;
    const first = firstWhere(this.items.length, (at) => this.tops[at + 1] > scrollTop - SPARE_PIXELS);
    const end = firstWhere(this.items.length, (at) => this.tops[at] > scrollTop + clientHeight + SPARE_PIXELS);
    const shown = this.items.slice(first, end);
    this.nodes = new Map(shown.map((item) => [item, this.nodes.get(item) ?? this.newNode(item)]));
    const nodes = [...this.nodes.values()];
    for (const old of [...this.window.children]) if (!nodes.includes(old)) old.remove();
    nodes.forEach((node, at) => node.isConnected || this.window.insertBefore(node, this.window.children[at] ?? null));
    this.window.style.transform = `translateY(${this.tops[first]}px)`;
    this.onRender(shown);
  }

  newNode(item) {
    const node = this.build(item);
    node.dataset.item = item;
    node.style.height = `${this.heightOf(item)}px`;
    return node;
  }
}
