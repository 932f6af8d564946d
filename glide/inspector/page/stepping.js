// Steps through a frame by draws and by groups, and the slider under the picture.

import { $, button, fill } from "../../picture_viewer/dom.js";
import { currentFrame, onFrame, unit } from "./frame.js";
import { adjust, onViewChange, view } from "./view.js";

function selectRow(frame, row, group = 0) {
  adjust({ call: frame.indices[row], group });
}

// It passes over draws of which nothing reached the chip. After the last draw comes the end of the frame.
export function stepDraw(direction) {
  const frame = currentFrame();
  if (!frame) return;
  let row = frame.rowOf(view.call) + direction;
  while (row >= 0 && row < frame.count && !frame.shapes(row).kinds.length) row += direction;
  if (row >= frame.count) goToEnd();
  else if (row >= 0) selectRow(frame, row);
}

export function stepGroup(direction) {
  const frame = currentFrame(), group = frame?.groups[frame.groupOf(frame.rowOf(view.call)) + direction];
  if (group) selectRow(frame, group.end - 1, 1);
}

export const goToStart = () => currentFrame() && selectRow(currentFrame(), 0);
export const goToEnd = () => adjust({ call: null, group: 0 });

function showPlace() {
  const frame = currentFrame();
  $("#scrubber").disabled = !frame;
  if (!frame) return;
  const [first, end] = frame.selection, [from, to] = [frame.indices[first], frame.indices[end - 1]];
  Object.assign($("#scrubber"), { max: frame.count - 1, value: end - 1 });
  $("#place").value = view.call === null
    ? "end of frame"
    : from === to
    ? `after ${unit()} ${to}`
    : `after ${unit()}s ${from}–${to}`;
}

fill(
  $("#steps"),
  button("|‹", "The first call. Key Home", goToStart, { ariaLabel: "First call" }),
  button("‹‹", "The group before. Key Page Up", () => stepGroup(-1), { ariaLabel: "Previous group" }),
  button("‹", "The draw before. Keys Shift and ↑", () => stepDraw(-1), { ariaLabel: "Previous draw" }),
  button("›", "The next draw. Keys Shift and ↓", () => stepDraw(1), { ariaLabel: "Next draw" }),
  button("››", "The next group. Key Page Down", () => stepGroup(1), { ariaLabel: "Next group" }),
  button("›|", "The end of the frame. Key End", goToEnd, { ariaLabel: "End of frame" }),
);
$("#scrubber").oninput = ({ target }) => currentFrame() && selectRow(currentFrame(), target.valueAsNumber);
onViewChange(showPlace);
onFrame(showPlace);
