/** @file Calls to the HTTP API. No other module uses `fetch`. */

/** @typedef {Record<string, string | number | undefined>} Query */

export const TOKEN_KEY = "assetdb.token";
/** The service's longest page. */
const LONGEST_PAGE = 1000;

export const storedToken = () => localStorage.getItem(TOKEN_KEY) ?? "";

/** @param {string} token */
const bearer = (token) => ({ Authorization: `Bearer ${encodeURIComponent(token)}` });

/** The service's one error shape, or `offline` if it did not answer. */
export class ApiError extends Error {
  /** @param {string} code @param {string} message @param {Blocker[]} [blockers] */
  constructor(code, message, blockers = []) {
    super(message);
    this.code = code;
    this.blockers = blockers;
  }
}

/** @param {unknown} error @param {string} code */
export const hasCode = (error, code) => error instanceof ApiError && error.code === code;

/** @param {string} asset A GUID or a path. @param {string} [part] */
export const assetUrl = (asset, part) => `assets/${encodeURIComponent(asset)}${part ? `/${part}` : ""}`;

/**
 * @param {string} path
 * @param {Query} [query]
 * @param {RequestInit & { headers?: Record<string, string> }} [options]
 */
export async function request(path, query = {}, options = {}) {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  const headers = { ...bearer(storedToken()), ...options.headers };
  const response = await fetch(`api/v1/${path}?${new URLSearchParams(given)}`, { ...options, headers }).catch(() => {
    throw new ApiError("offline", "The service does not answer. Is `assetdb serve` still running?");
  });
  if (response.ok) return response;
  const { error } = await response.json();
  throw new ApiError(error.code, error.message, error.blockers);
}

/**
 * @template T
 * @param {string} path
 * @param {Query} [query]
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export async function get(path, query, signal) {
  return (await request(path, query, { signal })).json();
}

/**
 * An answer that is paged, with the length of the whole list.
 *
 * @template T
 * @param {string} path
 * @param {Query} query
 * @param {AbortSignal} [signal]
 * @returns {Promise<{ items: T, total: number }>}
 */
export async function getPage(path, query, signal) {
  const response = await request(path, query, { signal });
  return { items: await response.json(), total: Number(response.headers.get("X-Total-Count")) };
}

/**
 * As many pages as hold the first `count` items.
 *
 * @template T
 * @param {string} path
 * @param {Query} query
 * @param {number} count
 * @param {AbortSignal} [signal]
 * @returns {Promise<{ pages: T[], total: number }>}
 */
export async function getPages(path, query, count, signal) {
  const pages = [];
  for (let offset = 0; ; offset += LONGEST_PAGE) {
    const limit = Math.min(count - offset, LONGEST_PAGE);
    const { items, total } = await getPage(path, { ...query, offset, limit }, signal);
    pages.push(items);
    if (offset + limit >= Math.min(count, total)) return { pages, total };
  }
}

/**
 * The first `count` items of a list.
 *
 * @template T
 * @param {string} path
 * @param {Query} query
 * @param {number} count
 * @param {AbortSignal} [signal]
 * @returns {Promise<Page<T>>}
 */
export async function getUpTo(path, query, count, signal) {
  /** @type {{ pages: T[][], total: number }} */
  const { pages, total } = await getPages(path, query, count, signal);
  return { items: pages.flat(), total };
}

/**
 * @template T
 * @param {string} path
 * @param {unknown} body
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export async function send(path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, {}, { method: "POST", body: JSON.stringify(body), headers, signal })).json();
}

/** Whether the service takes a token. @param {string} token */
export async function accepts(token) {
  try {
    await request("health", {}, { headers: bearer(token) });
    return true;
  } catch (error) {
    if (hasCode(error, "unauthorized")) return false;
    throw error;
  }
}
