/** @file Keeps repeated work from piling up. */

/** @param {number} ms */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Runs `work` at once when called, and once more after a rest if it was called again meanwhile. The rest is `factor`
 * times as long as the work took. A call that says `hurry` cuts it to the `least`. Failures are for `work` to report.
 *
 * @param {() => Promise<unknown>} work
 * @param {{ factor: number, least: number, most: number }} rest In milliseconds.
 */
export function coalesced(work, { factor, least, most }) {
  let [wanted, running, hurried] = [false, false, false];
  async function run() {
    running = true;
    while (wanted) {
      [wanted, hurried] = [false, false];
      const start = performance.now();
      await work().catch(() => {});
      const end = performance.now();
      const until = end + Math.min((end - start) * factor, most);
      do await pause(least);
      while (!hurried && performance.now() < until);
    }
    running = false;
  }
  return (hurry = false) => {
    wanted = true;
    hurried ||= hurry;
    if (!running) void run();
  };
}

/**
 * Remembers the last answer of `ask`, for as long as its arguments stay the same. A failure is not remembered.
 *
 * @template {unknown[]} Args
 * @template T
 * @param {(...args: Args) => Promise<T>} ask
 */
export function remembered(ask) {
  /** @type {{ key: string, answer: Promise<T> } | undefined} */
  let last;
  return (/** @type {Args} */ ...args) => {
    const key = JSON.stringify(args);
    if (last?.key === key) return last.answer;
    const asked = (last = { key, answer: ask(...args) });
    asked.answer.catch(() => (asked.key = ""));
    return asked.answer;
  };
}
