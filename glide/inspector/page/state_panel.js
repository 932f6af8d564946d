// The state at the selected call: what changed since the draw before, and the call that set each value.

import { element, span } from "../../picture_viewer/dom.js";
import { sides, unit } from "./frame.js";
import { badge, counted, heading, linkTo, note } from "./text.js";
import { view } from "./view.js";

function setterLink({ setBy }) {
  if (!setBy) return span("setter");
  const title = `Set in frame ${setBy.frame}, by ${sides[setBy.side].unit} ${setBy.call}: ${setBy.text}`;
  return span(`setter.${setBy.frame === view.frame ? "" : "earlier"}`, linkTo(setBy, setBy.call, title));
}

// Each constant of a list gets a line. Those of the combiners would not fit on it whole.
const linesOf = (text) => text.split(/, (?=GR_)/).map((line) => line.replaceAll("GR_COMBINE_", ""));

// The lines that changed stand out. With `showsOld`, each is followed by what it was.
function valueLines({ value, was }, showsOld) {
  const lines = linesOf(value), old = was ? linesOf(was) : lines;
  if (old.length !== lines.length) {
    return [element("ins", {}, lines.join("\n")), showsOld && element("del", {}, old.join("\n"))];
  }
  return lines.map((line, at) =>
    line === old[at] ? element("div", {}, line) : [element("ins", {}, line), showsOld && element("del", {}, old[at])]
  );
}

export function valueRow(one, label, showsOld = false) {
  const text = element("span.text", { title: one.value }, valueLines(one, showsOld));
  return element("div.value", {}, span("label", label), text, setterLink(one));
}

// Only the values that both sides have are compared. One may have fewer TMUs, or be a register trace.
function differences(a, b) {
  const theirs = new Map(b.values.map((one) => [one.title, one]));
  const pairs = a.values.map((one) => [one, theirs.get(one.title)]).filter(([, other]) => other);
  const different = pairs.filter(([one, other]) => one.value !== other.value);
  if (!different.length) return pairs.length > 0 && note("Both sides have the same state here.");
  return element(
    "section.differences",
    {},
    heading("Differs between the sides"),
    different.map(([one, other]) => [
      valueRow({ ...one, was: other.value }, [badge("a"), " ", one.title]),
      valueRow({ ...other, was: one.value }, badge("b")),
    ]),
  );
}

function changes({ values, since }, { side, frame }) {
  const changed = values.filter((one) => one.was !== null);
  const start = since === null
    ? "the start of the frame"
    : ["the draw at ", linkTo({ side, frame, call: since }, `${unit()} ${since}`)];
  return element(
    "section.changes",
    {},
    note(changed.length ? counted(changed.length, "change") : "No change", " since ", start),
    changed.map((one) => valueRow(one, one.title, true)),
  );
}

export const statePanel = {
  title: "State",
  wanted: () => ["state", { side: view.side, frame: view.frame, call: view.call }],
  build(answer, asked) {
    const state = answer[asked.side];
    if (!state) return note(`${asked.side.toUpperCase()} has no such frame.`);
    const groups = [...new Set(state.values.map((one) => one.group))];
    return [
      answer.a && answer.b && differences(answer.a, answer.b),
      changes(state, asked),
      groups.map((group) =>
        element(
          "section",
          {},
          heading(group, span("aside", "set by")),
          state.values.filter((one) => one.group === group).map((one) => valueRow(one, one.name)),
        )
      ),
    ];
  },
};
