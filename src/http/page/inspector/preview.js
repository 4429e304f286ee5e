/** @file The preview: the thumbnail at once, then the source itself where a browser can show or play it. */

import { assetUrl, request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { extension } from "../lib/format.js";
import { thumbnail } from "../parts/thumbnail.js";

const MAX_MEDIA_BYTES = 32 << 20;
const TEXT_BYTES = 4096;
const IMAGES = ["png", "jpg", "jpeg", "webp", "bmp", "gif"];
const SOUNDS = ["wav", "ogg", "mp3", "flac"];
const FONTS = ["ttf", "otf", "woff", "woff2"];
const NEVER_TEXT = ["texture", "model", "audio", "folder"];

/** One preview shows at a time, so each frees what the last one held. */
let held = new AbortController();

export const stopPreview = () => held.abort();

/** @param {Info} asset */
export function preview(asset) {
  held.abort();
  held = new AbortController();
  const picture = thumbnail(asset);
  const stage = h("div", { class: "stage" }, picture);
  // Whatever goes wrong, the thumbnail is still there.
  enrich(asset, stage, held.signal).catch(() => {});
  return [stage];
}

/** A player, once the browser has read enough to know that it can play `src`. @param {string} src @param {AbortSignal} signal */
function player(src, signal) {
  const audio = h("audio", { controls: true, preload: "metadata", src });
  signal.addEventListener("abort", () => audio.pause());
  return new Promise((resolve, reject) => {
    audio.onloadedmetadata = () => resolve(audio);
    audio.onerror = reject;
  });
}

/** @param {Info} asset @param {HTMLElement} stage @param {AbortSignal} signal */
async function enrich({ guid, path, type, size }, stage, signal) {
  /** @param {Record<string, string>} [headers] */
  const source = async (headers) => (await request(assetUrl(guid, "source"), {}, { signal, headers })).blob();
  /** @param {"source" | "artifact"} part */
  async function urlOf(part) {
    const url = URL.createObjectURL(await (await request(assetUrl(guid, part), {}, { signal })).blob());
    signal.addEventListener("abort", () => URL.revokeObjectURL(url));
    return url;
  }
  const kind = size <= MAX_MEDIA_BYTES ? extension(path) : "";

  if (IMAGES.includes(kind)) {
    const image = h("img", { src: await urlOf("source"), alt: "" });
    await image.decode();
    image.classList.toggle(
      "pixels",
      image.naturalWidth < stage.clientWidth && image.naturalHeight < stage.clientHeight,
    );
    stage.replaceChildren(h("span", { class: "thumbnail", "data-type": type }, image));
  } else if (SOUNDS.includes(kind)) {
    // Browsers cannot play ADPCM, among others, but may play what it is cooked to.
    const playable = player(await urlOf("source"), signal).catch(async () => player(await urlOf("artifact"), signal));
    stage.append(await playable.catch(() => h("p", { class: "silent" }, "This browser cannot play this file.")));
  } else if (FONTS.includes(kind)) {
    const font = await new FontFace("Specimen", await (await source()).arrayBuffer()).load();
    signal.throwIfAborted();
    document.fonts.clear();
    document.fonts.add(font);
    stage.replaceChildren(
      h("p", { class: "specimen" }, h("b", {}, "Aa Gg 123"), "The five boxing wizards jump quickly."),
    );
  } else if (size > 0 && !NEVER_TEXT.includes(type)) {
    const text = await (await source({ Range: `bytes=0-${TEXT_BYTES - 1}` })).text();
    if (!text.includes("\0")) stage.replaceChildren(h("pre", { tabindex: 0 }, text, size > TEXT_BYTES && "…"));
  }
}
