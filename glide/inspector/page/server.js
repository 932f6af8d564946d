// Asks the server, and keeps each part of the page in step with the view.

import { fromBase64 } from "../../picture_viewer/dom.js";
import { onViewChange } from "./view.js";

export async function request(question, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value !== null);
  const response = await fetch(`api/${question}?${new URLSearchParams(given)}`).catch(() => {
    throw new Error("The inspector has stopped. Run glide inspect again, and open the address that it prints.");
  });
  if (!response.ok) {
    throw new Error(`The server could not answer (status ${response.status}). Its terminal may say why.`);
  }
  return response;
}

// Throws an Error whose message is for the user.
export async function ask(question, parameters) {
  const answer = await (await request(question, parameters)).json();
  if (answer.error) throw new Error(answer.error);
  return answer;
}

export const decode = (base64, Type) => new Type(fromBase64(base64).buffer);

let tasks = 0;

// Marks the page as busy until the promise is settled.
export async function whileBusy(promise) {
  document.body.ariaBusy = ++tasks > 0;
  try {
    return await promise;
  } finally {
    document.body.ariaBusy = --tasks > 0;
  }
}

export const Rank = { PICTURE: 0, FRAME: 1, SEARCH: 2, PANEL: 3 };
const followers = [];
let isCatchingUp = false;

// `wanted()` gives the question and parameters that a part of the page needs now, or null if it needs none. Whenever
// that changes, `show(answer, parameters)` or `fail(message, parameters)` is called. A lower rank is served first.
export function follow({ rank, wanted, show, fail }) {
  followers.push({ rank, wanted, show, fail, shown: null });
  followers.sort((one, other) => one.rank - other.rank);
}

// Followers ask one question at a time. So a key that is held down skips views, and builds no queue.
async function catchUp() {
  const keyOf = (follower) => JSON.stringify(follower.wanted());
  for (let next; (next = followers.find((one) => keyOf(one) !== one.shown));) {
    const wanted = next.wanted();
    next.shown = keyOf(next);
    if (!wanted) continue;
    const [question, asked] = wanted;
    await ask(question, asked).then((answer) => next.show(answer, asked), (error) => next.fail(error.message, asked));
  }
}

onViewChange(() => {
  if (isCatchingUp) return;
  isCatchingUp = true;
  whileBusy(Promise.resolve().then(catchUp).finally(() => (isCatchingUp = false)));
});
