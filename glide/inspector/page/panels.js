// The tabs on the right. Only the panel that is open asks the server.
//
// A panel has a `title`, `wanted()` as a follower has, `build(answer, parameters)`, and `idle()` for when it wants
// nothing. If it has `update()`, that is called whenever the view changes.

import { $, button, fill, press } from "../../picture_viewer/dom.js";
import { callPanel } from "./call_panel.js";
import { causePanel } from "./cause_panel.js";
import { sides } from "./frame.js";
import { pixelPanel } from "./pixel_panel.js";
import { follow, Rank } from "./server.js";
import { statePanel } from "./state_panel.js";
import { note } from "./text.js";
import { texturePanel } from "./texture_panel.js";
import { adjust, onViewChange, view } from "./view.js";

const PANELS = {
  state: statePanel,
  call: callPanel,
  pixel: pixelPanel,
  textures: texturePanel,
  ...(sides.b && { cause: causePanel }),
};
const NAMES = Object.keys(PANELS);
const current = () => PANELS[view.tab] ?? statePanel;
let shown = null, shownFor;

export const stepTab = (direction) => adjust({ tab: NAMES.at((NAMES.indexOf(view.tab) + direction) % NAMES.length) });

function show(panel, content, parameters) {
  if (panel !== current()) return;
  if (panel !== shown) $("#panel").scrollTop = 0;
  [shown, shownFor] = [panel, JSON.stringify(parameters)];
  fill($("#panel"), content).className = view.tab;
  panel.update?.();
}

for (const panel of Object.values(PANELS)) {
  follow({
    rank: Rank.PANEL,
    wanted: () => (panel === current() ? panel.wanted() : null),
    show: (answer, parameters) => show(panel, panel.build(answer, parameters), parameters),
    fail: (message, parameters) => show(panel, note(message), parameters),
  });
}

onViewChange(() => {
  press($("#tabs").children, (one) => PANELS[one.value] === current());
  if (!current().wanted()) show(current(), current().idle());
  else if (shown === current()) shown.update?.();
  $("#panel").classList.toggle("stale", shown !== current() || JSON.stringify(current().wanted()?.[1]) !== shownFor);
});

fill($("#tabs"), NAMES.map((tab) => button(PANELS[tab].title, "Keys [ and ]", () => adjust({ tab }), { value: tab })));
