// The frame's calls, in groups that open and close, with a search.

import { $, fill } from "../../picture_viewer/dom.js";
import { currentFrame, onFrame, rowNoun } from "./frame.js";
import { groupHeading, rowItem, RowTexts } from "./list_items.js";
import { preview } from "./overlay.js";
import { ask, decode, follow, Rank, whileBusy } from "./server.js";
import { counted, toast, whole } from "./text.js";
import { adjust, go, onViewChange, view } from "./view.js";
import { VirtualList } from "./virtual_list.js";

const HEADING_HEIGHT = 44, ROW_HEIGHT = 22;
const OPEN_BELOW_ROWS = 200;

// An item is a row's number, or the bitwise complement of a group's number.
let frame = null, texts = null, problem = null;
let open = new Set();
let matches = null;
let revealed = null, hovered = null;

const list = new VirtualList($("#list"), {
  heightOf: (item) => (item < 0 ? HEADING_HEIGHT : ROW_HEIGHT),
  build(item) {
    const node = item < 0
      ? groupHeading(frame, frame.groups[~item], isOpen(~item))
      : rowItem(frame, item, texts.get(item));
    node.ariaCurrent = item === selectedItem();
    return node;
  },
  onRender: (items) => texts?.need(items.filter((item) => item >= 0)),
});

// A search shows its groups open, so there `open` holds the closed ones.
const isOpen = (group) => open.has(group) !== Boolean(matches);
const isCallNumber = (text) => /^\s*\d[\d,]*\s*$/.test(text);

function selectedItem() {
  if (view.call === null || frame !== currentFrame()) return null;
  const row = frame.rowOf(view.call);
  return view.group ? ~frame.groupOf(row) : row;
}

function rebuild() {
  const items = [];
  let nextMatch = 0;
  frame?.groups.forEach(({ first, end }, group) => {
    const start = nextMatch;
    while (matches?.[nextMatch] < end) nextMatch++;
    if (matches && nextMatch === start) return;
    items.push(~group);
    if (!isOpen(group)) return;
    if (matches) { for (let at = start; at < nextMatch; at++) items.push(matches[at]); }
    else for (let row = first; row < end; row++) items.push(row);
  });
  list.setItems(items);
  const rows = frame && counted(frame.count, rowNoun());
  const facts = frame &&
    (matches ? `${whole(matches.length)} of ${rows} match` : `${rows} in ${counted(frame.groups.length, "group")}`);
  fill(
    $("#list-facts"),
    [facts, frame && !frame.finished && !problem && "The frame is never swapped", problem].filter(Boolean).join(". "),
  );
  $("#list-facts").classList.toggle("wrong", Boolean(problem));
  fill($("#fold"), items.some((item) => item >= 0) ? "Close all" : "Open all");
}

function toggle(group) {
  if (!open.delete(group)) open.add(group);
  rebuild();
}

function showSelection() {
  const item = frame && selectedItem();
  if (item !== null && item !== revealed) {
    if (item >= 0 && !isOpen(frame.groupOf(item))) toggle(frame.groupOf(item));
    list.reveal(item);
  }
  revealed = item;
  $("#list").classList.toggle("stale", frame !== currentFrame());
  list.render();
}

const placeOf = (item) => ({
  call: frame.indices[item < 0 ? frame.groups[~item].end - 1 : item],
  group: Number(item < 0),
});

// Moves the selection through the items that the list shows.
export function stepItem(direction) {
  if (!currentFrame() || !list.items.length) return;
  const rowOf = (item) => (item < 0 ? frame.groups[~item].first - 0.5 : item);
  const here = selectedItem() === null ? (direction > 0 ? -1 : frame.count) : rowOf(selectedItem());
  const next = direction > 0
    ? list.items.find((item) => rowOf(item) > here)
    : list.items.findLast((item) => rowOf(item) < here);
  if (next !== undefined) adjust(placeOf(next));
}

export function toggleSelectedGroup() {
  if (!currentFrame() || view.call === null) return;
  const group = frame.groupOf(frame.rowOf(view.call));
  adjust(placeOf(~group));
  toggle(group);
}

export async function locate(call) {
  try {
    return { ...(await whileBusy(ask("locate", { side: view.side, call }))), call, group: 0, search: "" };
  } catch (error) {
    toast(error.message);
    return {};
  }
}

function resetFolds() {
  open = new Set(!matches && frame?.count < OPEN_BELOW_ROWS ? frame.groups.keys() : []);
  revealed = null;
  rebuild();
  $("#list").scrollTop = 0;
  showSelection();
}

onFrame((loaded, message) => {
  [frame, problem, matches] = [loaded, message, null];
  texts = frame && new RowTexts(frame, () => list.render());
  resetFolds();
});

const searchText = () => (isCallNumber(view.search) ? "" : view.search.trim());

follow({
  rank: Rank.SEARCH,
  wanted: () => (currentFrame() && searchText()
    ? ["search", { side: view.side, frame: view.frame, text: searchText() }]
    : null),
  show(answer, asked) {
    if (asked.text !== searchText()) {
      return;
    }
    matches = decode(answer.rows, Uint32Array);
    resetFolds();
  },
  fail: toast,
});

onViewChange(() => {
  if ($("#search").value !== view.search) $("#search").value = view.search;
  if (matches && !searchText()) {
    matches = null;
    resetFolds();
  }
  showSelection();
});

const itemAt = (event) => event.target.closest("[data-item]")?.dataset.item;

// A press counts at once. Items are built again as answers arrive, so a click might not end on the one it began on.
$("#list").onpointerdown = (event) => {
  if (event.button || !itemAt(event) || !currentFrame()) return;
  const item = Number(itemAt(event));
  if (item < 0 && (event.target.matches(".chevron") || item === selectedItem())) toggle(~item);
  else go(placeOf(item));
};
$("#list").onpointermove = (event) => {
  const item = itemAt(event), group = frame?.groups[~item];
  if (item === hovered) return;
  hovered = item;
  preview(item && currentFrame() ? (group ? frame.shapes(group.first, group.end) : frame.shapes(Number(item))) : null);
};
$("#list").onpointerleave = () => preview(hovered = null);

$("#fold").onclick = () => {
  const opens = !list.items.some((item) => item >= 0);
  open = new Set(opens !== Boolean(matches) ? frame?.groups.keys() : []);
  rebuild();
};
$("#search").oninput = ({ target }) => adjust({ search: target.value });
$("#search").onkeydown = async ({ key }) => {
  if (key === "Escape") adjust({ search: "" });
  if (!["Enter", "ArrowDown", "Escape"].includes(key)) return;
  $("#list").focus();
  if (key === "Enter" && isCallNumber(view.search)) go(await locate(Number(view.search.replaceAll(",", ""))));
  else if (key !== "Escape" && matches?.length) go(placeOf(matches[0]));
};
