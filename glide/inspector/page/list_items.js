// The two kinds of item in the list of calls: a group's heading, and a row.

import { element, span } from "../../picture_viewer/dom.js";
import { rowNoun } from "./frame.js";
import { ask, whileBusy } from "./server.js";
import { callText, counted, whole } from "./text.js";

const ROWS_PER_PAGE = 64;

// A row has little room, so "function=GR_CMP_LESS" is shown as "LESS". Its tooltip has the whole text.
const CONSTANT_PREFIX = /(\w+=)?\bGR_(COMBINE_[A-Z]+_|[A-Z]+_)?/g;

// The text of a frame's rows, which is fetched as they come into view.
export class RowTexts {
  pages = new Map();
  isFetching = false;

  constructor(frame, onArrival) {
    Object.assign(this, { frame, onArrival });
  }

  get(row) {
    return this.pages.get(Math.floor(row / ROWS_PER_PAGE))?.[row % ROWS_PER_PAGE];
  }

  async need(rows) {
    const missing = new Set(rows.map((row) => Math.floor(row / ROWS_PER_PAGE)).filter((page) => !this.pages.has(page)));
    if (this.isFetching || !missing.size) return;
    this.isFetching = true;
    const fetchPage = async (page) => {
      const { side, number: frame } = this.frame;
      const answer = await ask("rows", { side, frame, first: page * ROWS_PER_PAGE, count: ROWS_PER_PAGE })
        .catch(({ message }) => ({ texts: Array(ROWS_PER_PAGE).fill(message) }));
      this.pages.set(page, answer.texts);
    };
    await whileBusy(
      Promise.all([...missing].map(fetchPage)).then(() => {
        this.isFetching = false;
        this.onArrival();
      }),
    );
  }
}

export function groupHeading(frame, group, isOpen) {
  const { kinds } = frame.shapes(group.first, group.end), kind = frame.kindOf(group.end - 1);
  return element(
    `div.heading.${kind}`,
    { ariaExpanded: isOpen, title: [group.title, ...group.traits].join("\n") },
    span("chevron"),
    span("picture", group.textures.map((texture) => frame.thumbnail(texture))),
    span("title", group.title, group.notice && span("notice", group.notice)),
    span("amount", kind === "draw" && kinds.length > 0 && `${whole(kinds.length)} △`),
    span("traits", group.traits.join(" · ") || counted(group.end - group.first, rowNoun())),
    span("range", frame.indices[group.first]),
  );
}

export function rowItem(frame, row, text) {
  const kind = frame.kindOf(row), { kinds, points } = frame.shapes(row), notice = frame.notices.get(row);
  const shortText = text?.replace(CONSTANT_PREFIX, "") ?? "…";
  const isUndrawn = frame.isDraw(row) && kind !== "restore" && !kinds.length;
  const corners = kind === "draw" && kinds.length === 1 &&
    [0, 2, 4].map((at) => ` ${points[at].toFixed()},${points[at + 1].toFixed()}`);
  return element(
    `div.row.${kind}.${isUndrawn ? "undrawn" : ""}`,
    { title: notice?.message ?? text ?? "" },
    span("index", frame.indices[row]),
    span("text", callText(shortText), corners && span("arguments", corners.join(" "))),
    notice
      ? span("notice", notice.kind)
      : span("amount", isUndrawn ? "not drawn" : kinds.length > 1 && `${whole(kinds.length)} △`),
  );
}
