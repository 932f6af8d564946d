// What the server's jobs have found about every frame. It is asked for until they are done.

import { sides } from "./frame.js";
import { ask } from "./server.js";
import { brief, bytes, whole } from "./text.js";

const POLL_MS = 250;

// In the order of a frame's costs. Each has its text in full and in brief.
export const MEASURES = [
  { name: sides.a.unit === "call" ? "calls" : "writes", full: whole, brief },
  { name: "triangles", full: whole, brief },
  { name: "pixels", full: whole, brief },
  { name: "downloads", full: bytes, brief: bytes },
];

// `costs` has a gap for each frame that has not been played yet. `different` is in rising order. `measure` is the cost
// that is charted, and `inView` has the frames of the filmstrip.
export const timeline = {
  frameCount: 0,
  costs: [],
  costsSeen: 0,
  different: [],
  problems: [],
  notes: [],
  measure: 1,
  inView: { first: 0, count: 0 },
  isDone: false,
  isCounted: false,
  isCompared: false,
  compared: 0,
  failure: null,
};

const listeners = [];
export const onTimelineChange = (listener) => listeners.push(listener);

export function changeTimeline(changes) {
  Object.assign(timeline, changes);
  for (const listener of listeners) listener();
}

export async function pollTimeline() {
  try {
    const seen = { costs_seen: timeline.costsSeen, differences_seen: timeline.different.length };
    const { costs, different = [], ...rest } = await ask("timeline", { ...seen, ...timeline.inView });
    for (const [frame, ...cost] of costs) timeline.costs[frame] = cost;
    changeTimeline({
      ...rest,
      costsSeen: timeline.costsSeen + costs.length,
      different: timeline.different.concat(different),
    });
    if (!timeline.isDone) setTimeout(pollTimeline, POLL_MS);
  } catch (error) {
    changeTimeline({ problems: [error.message], failure: error.message });
  }
}
