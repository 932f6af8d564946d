// The frame that is listed: its rows, groups and shapes. A row is a call, or a run of a register trace's records.

import { ask, decode, follow, Rank } from "./server.js";
import { canvasOf } from "./text.js";
import { view } from "./view.js";

// { a, b, offset }. A side that is a trace has a `unit`, which is "call" or "record".
export const sides = await ask("sides");
export const hasTwoTraces = Boolean(sides.b?.unit);
export const unit = () => sides[view.side]?.unit ?? "call";
export const rowNoun = () => (unit() === "call" ? "call" : "row");

// The position of the first item of a sorted list that passes `isPast`.
export function firstWhere(count, isPast) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    [low, high] = isPast(middle) ? [low, middle] : [middle + 1, high];
  }
  return low;
}

class Frame {
  constructor(answer, { side, frame }) {
    Object.assign(this, answer, { side, number: frame });
    this.indices = decode(answer.indices, Float64Array);
    this.kinds = decode(answer.kinds, Uint8Array);
    this.shapeStarts = decode(answer.shapeStarts, Uint32Array);
    this.shapeKinds = decode(answer.shapeKinds, Uint8Array);
    this.outlines = decode(answer.outlines, Float32Array);
    this.thumbnails = decode(answer.thumbnails, Uint8Array);
    this.notices = new Map(answer.notices.map(([row, kind, message]) => [row, { kind, message }]));
    this.count = this.indices.length;
    this.groups.forEach((group, at) => (group.end = this.groups[at + 1]?.first ?? this.count));
    for (const [row, { kind }] of this.notices) this.groups[this.groupOf(row)].notice ??= kind;
  }

  rowOf(call) {
    return Math.min(
      call === null ? Infinity : firstWhere(this.count, (row) => this.indices[row] >= call),
      this.count - 1,
    );
  }

  groupOf(row) {
    return firstWhere(this.groups.length, (at) => this.groups[at].end > row);
  }

  kindOf(row) {
    return this.kindNames[this.kinds[row]];
  }

  isDraw(row) {
    return this.kinds[row] >= this.kindNames.indexOf("draw");
  }

  // The shapes that the rows from `first` up to `end` drew.
  shapes(first, end = first + 1) {
    const [start, stop] = [this.shapeStarts[first], this.shapeStarts[end]];
    return { kinds: this.shapeKinds.subarray(start, stop), points: this.outlines.subarray(6 * start, 6 * stop) };
  }

  // The first row and the end of what the view selects.
  get selection() {
    const row = this.rowOf(view.call);
    return view.group && row >= 0 ? [this.groups[this.groupOf(row)].first, row + 1] : [row, row + 1];
  }

  // It is never quite transparent, because a texture's colors often count even where its alpha is 0.
  thumbnail(texture) {
    const side = this.thumbnailSide, size = 4 * side * side;
    const bytes = this.thumbnails.subarray(texture * size, (texture + 1) * size);
    return canvasOf(bytes.map((byte, at) => (at % 4 === 3 ? 80 + (byte * 175) / 255 : byte)), side, side);
  }
}

let loaded = null;
const listeners = [];

// It is null while the view's frame is still on its way, and if the side has no such frame.
export const currentFrame =
  () => (loaded?.side === view.side && loaded.number === view.frame && loaded.count ? loaded : null);

// The listener gets the frame, or null and a message.
export const onFrame = (listener) => listeners.push(listener);

function announce(frame, message) {
  loaded = frame;
  for (const listener of listeners) listener(frame?.count ? frame : null, message);
}

follow({
  rank: Rank.FRAME,
  wanted: () => ["frame", { side: view.side, frame: view.frame }],
  show: (answer, asked) => announce(new Frame(answer, asked), answer.problem),
  fail: (message) => announce(null, message),
});
