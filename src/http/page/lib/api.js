/** @file Calls to the HTTP API. No other module uses `fetch`. */

import { token } from "./token.js";

/** @typedef {Record<string, string | number | undefined>} Query */

/** The service's one error shape, or `offline` if it did not answer. */
export class ApiError extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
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
  const headers = { ...options.headers, Authorization: `Bearer ${encodeURIComponent(token())}` };
  const response = await fetch(`api/v1/${path}?${new URLSearchParams(given)}`, { ...options, headers }).catch(() => {
    throw new ApiError("offline", "The service does not answer. Is `assetdb serve` still running?");
  });
  if (response.ok) return response;
  const { error } = await response.json();
  throw new ApiError(error.code, error.message);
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

/** @param {"POST" | "PATCH"} method @param {string} path @param {unknown} body */
export async function send(method, path, body) {
  await request(path, {}, { method, body: JSON.stringify(body), headers: { "Content-Type": "application/json" } });
}
