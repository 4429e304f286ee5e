/** @file A list of rows of any height, which grows by a page when asked. */

import { getPage } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { loader } from "../lib/loader.js";

const PAGE = 100;

/**
 * @template Item
 * @param {string} path
 * @param {(item: Item) => Node} draw
 * @param {() => Node} whenEmpty
 */
export function growingList(path, draw, whenEmpty) {
  const list = h("div", { class: "growing-list" });
  let pages = 1;
  const region = loader(list, load);

  /** @param {import("../lib/api.js").Query} query @param {AbortSignal} signal @param {boolean} isNew */
  async function load(query, signal, isNew) {
    if (isNew) [pages, list.scrollTop] = [1, 0];
    /** @type {Page<Item>[]} */
    const answers = await Promise.all(
      Array.from({ length: pages }, (_, page) => getPage(path, { ...query, offset: page * PAGE, limit: PAGE }, signal)),
    );
    const items = answers.flatMap((answer) => answer.items);
    const left = answers[0].total - items.length;
    const grow = () => {
      pages += 1;
      void region.ask(query, true);
    };
    redraw(list, answers, () => [
      ...(items.length > 0 ? items.map(draw) : [whenEmpty()]),
      left > 0 && h("button", { class: "button", id: "grow", click: grow }, `Show more (${number(left)} left)`),
    ]);
  }

  return region;
}
