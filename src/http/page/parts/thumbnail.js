/** @file Thumbnails: an icon at once, the picture when it has been fetched, and a new one when that may have changed. */

import { assetUrl, hasCode, request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { extension } from "../lib/format.js";
import { icon } from "../lib/icons.js";

/** @typedef {Pick<Asset, "guid" | "path" | "type" | "size">} Pictured */

/** The pictures of other types are drawn from other files too, which need not even be assets. */
const SELF_CONTAINED = ["texture", "audio"];
/** Leaves the browser connections for searches and the event stream. */
const PARALLEL = 3;
const CACHED = 2000;
const MAX_SVG_BYTES = 1 << 20;
/** Pictures no larger than this are taken for pixel art, and are not smoothed. */
const PIXEL_ART = 64;

/**
 * By GUID, oldest first. The URL is empty where there is no picture. An outdated one shows until the next arrives.
 *
 * @type {Map<string, { type: string, url: string, isCurrent: boolean, isFetching: boolean }>}
 */
const cache = new Map();
/** @type {WeakMap<Element, Pictured>} */
const assetIn = new WeakMap();
let running = 0;
let timer = 0;
let drawnAt = "";

/** @param {Pictured} asset */
export const hasPicture = ({ type, path, size }) =>
  size > 0 && (SELF_CONTAINED.includes(type) || type === "model" || extension(path) === "mtl");

/** @param {Pictured} asset */
export function thumbnail(asset) {
  const frame = h("span", { class: "thumbnail", "data-type": asset.type }, icon(asset.type));
  if (!hasPicture(asset)) return frame;
  assetIn.set(frame, asset);
  const url = cache.get(asset.guid)?.url;
  if (url) show(frame, asset, url);
  timer ||= setTimeout(fetchWanted);
  return frame;
}

/** Notes that some pictures, or all, may have changed. @param {string[]} [guids] */
export function outdateThumbnails(guids = [...cache.keys()]) {
  for (const entry of guids.map((guid) => cache.get(guid))) if (entry) entry.isCurrent = false;
}

/** Fetches the outdated pictures that are on the page. @param {string} revision The project's. */
export function refreshThumbnails(revision) {
  if (revision !== drawnAt) for (const entry of cache.values()) entry.isCurrent &&= SELF_CONTAINED.includes(entry.type);
  drawnAt = revision;
  timer ||= setTimeout(fetchWanted);
}

/** @param {Element} frame @param {Pictured} asset @param {string} src */
function show(frame, asset, src) {
  const showIcon = () => frame.replaceChildren(icon(asset.type));
  if (!src) return showIcon();
  // An image that is given another source keeps its picture until that has loaded.
  const image = frame.querySelector("img") ?? h("img", { alt: "", draggable: "false" });
  image.onload = () => image.classList.toggle("pixels", Math.max(image.naturalWidth, image.naturalHeight) <= PIXEL_ART);
  image.onerror = showIcon;
  image.src = src;
  if (!image.parentNode) frame.replaceChildren(image);
}

/** @returns {[Element, Pictured][]} */
function framesOnPage() {
  return [...document.querySelectorAll(".thumbnail")].flatMap((frame) => {
    const asset = assetIn.get(frame);
    return asset ? [[frame, asset]] : [];
  });
}

function fetchWanted() {
  timer = 0;
  for (const [, asset] of framesOnPage()) {
    if (running === PARALLEL) return;
    const entry = cache.get(asset.guid);
    if (!entry?.isCurrent && !entry?.isFetching) void renew(asset);
  }
}

/** @param {Pictured} asset */
async function renew(asset) {
  const old = cache.get(asset.guid)?.url ?? "";
  const entry = { type: asset.type, url: old, isCurrent: true, isFetching: true };
  cache.delete(asset.guid);
  cache.set(asset.guid, entry);
  running += 1;
  // The inspector says what is wrong with a file, and the service's return outdates every picture.
  entry.url = await picture(asset).catch((error) => (hasCode(error, "offline") ? old : ""));
  entry.isFetching = false;
  running -= 1;
  const frames = framesOnPage();
  if (entry.url !== old) {
    for (const [frame, { guid }] of frames) if (guid === asset.guid) show(frame, asset, entry.url);
    URL.revokeObjectURL(old);
  }
  if (cache.size > CACHED) forgetOldest(new Set(frames.map(([, { guid }]) => guid)));
  fetchWanted();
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

/** @param {Set<string>} kept */
function forgetOldest(kept) {
  for (const [guid, { url }] of cache) {
    if (cache.size <= CACHED) return;
    if (kept.has(guid)) continue;
    cache.delete(guid);
    URL.revokeObjectURL(url);
  }
}
