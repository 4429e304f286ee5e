/** @file Thumbnails: an icon at once, and the picture when it has been fetched. */

import { assetUrl, request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { extension } from "../lib/format.js";
import { icon } from "../lib/icons.js";

/** @typedef {Omit<Asset, "handler" | "labels">} Pictured */

const PICTURED = ["texture", "model", "audio"];
/** Leaves the browser connections for searches and the event stream. */
const PARALLEL = 3;
const CACHED = 2000;
const MAX_SVG_BYTES = 1 << 20;
/** Pictures no larger than this are taken for pixel art, and are not smoothed. */
const PIXEL_ART = 64;

/** URLs, oldest first; empty where there is no picture. @type {Map<string, string>} */
const cache = new Map();
/** @type {{ asset: Pictured, frame: HTMLElement }[]} */
let queue = [];
let running = 0;

/** A model's picture changes with its inputs, which show only in its status. @param {Pictured} asset */
const keyOf = (asset) => `${asset.guid} ${asset.hash} ${asset.type === "model" ? asset.status : ""}`;

/** @param {Pictured} asset */
export const hasPicture = ({ type, size }) => PICTURED.includes(type) && size > 0;

/** @param {Pictured} asset */
export function thumbnail(asset) {
  const frame = h("span", { class: "thumbnail", "data-type": asset.type }, icon(asset.type));
  if (hasPicture(asset) && !showCached(asset, frame)) {
    queue.push({ asset, frame });
    if (queue.length === 1) setTimeout(drain);
  }
  return frame;
}

/** @param {Pictured} asset @param {HTMLElement} frame */
function showCached(asset, frame) {
  const src = cache.get(keyOf(asset));
  if (src) {
    const image = h("img", { src, alt: "", draggable: "false" });
    image.onload = () =>
      image.classList.toggle("pixels", Math.max(image.naturalWidth, image.naturalHeight) <= PIXEL_ART);
    image.onerror = () => frame.replaceChildren(icon(asset.type));
    frame.replaceChildren(image);
  }
  return src !== undefined;
}

function drain() {
  queue = queue.filter(({ asset, frame }) => frame.isConnected && !showCached(asset, frame));
  for (const { asset, frame } of queue.splice(0, PARALLEL - running)) {
    running += 1;
    void picture(asset)
      .then((url) => remember(keyOf(asset), url))
      // The icon stays, and the inspector says what is wrong with the file.
      .catch(() => {})
      .finally(() => {
        running -= 1;
        showCached(asset, frame);
        drain();
      });
  }
}

/** @param {Pictured} asset */
async function picture(asset) {
  if (extension(asset.path) === "svg" && asset.size <= MAX_SVG_BYTES) {
    // An object URL has this page's origin, which the drawing's scripts would share if it were opened in a tab.
    const text = await (await request(assetUrl(asset.guid, "source"))).text();
    return `data:image/svg+xml,${encodeURIComponent(text)}`;
  }
  const png = await (await request(assetUrl(asset.guid, "thumbnail"))).blob();
  return png.size > 0 ? URL.createObjectURL(png) : "";
}

/** @param {string} key @param {string} fetched */
function remember(key, fetched) {
  if (cache.has(key)) URL.revokeObjectURL(fetched);
  else cache.set(key, fetched);
  for (const [oldest, url] of cache) {
    if (cache.size <= CACHED) break;
    cache.delete(oldest);
    URL.revokeObjectURL(url);
  }
}
