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

/** @param {Asset} asset */
export function preview(asset) {
  held.abort();
  held = new AbortController();
  const picture = thumbnail(asset);
  const stage = h("div", { class: "stage" }, picture);
  // Whatever goes wrong, the thumbnail is still there.
  enrich(asset, stage, held.signal).catch(() => {});
  return [stage];
}

/** @param {Asset} asset @param {HTMLElement} stage @param {AbortSignal} signal */
async function enrich({ guid, path, type, size }, stage, signal) {
  /** @param {Record<string, string>} [headers] */
  const source = async (headers) => (await request(assetUrl(guid, "source"), {}, { signal, headers })).blob();
  async function sourceUrl() {
    const url = URL.createObjectURL(await source());
    signal.addEventListener("abort", () => URL.revokeObjectURL(url));
    return url;
  }
  const kind = size <= MAX_MEDIA_BYTES ? extension(path) : "";

  if (IMAGES.includes(kind)) {
    const image = h("img", { src: await sourceUrl(), alt: "" });
    await image.decode();
    image.classList.toggle(
      "pixels",
      image.naturalWidth < stage.clientWidth && image.naturalHeight < stage.clientHeight,
    );
    stage.replaceChildren(h("span", { class: "thumbnail", "data-type": type }, image));
  } else if (SOUNDS.includes(kind)) {
    stage.append(h("audio", { controls: true, src: await sourceUrl() }));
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
