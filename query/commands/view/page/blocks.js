// The page's data lies in blocks of deflated JSON, each unpacked when it is first needed.

import {byId} from './dom.js';

/** @type {Map<string, Promise<unknown>>} */
const unpackedBlocks = new Map();

/** @param {string} name */
async function unpackBlock(name) {
  const packed = atob(byId(`block-${name}`).textContent ?? '');
  const bytes = new Uint8Array(packed.length);
  for (let at = 0; at < packed.length; ++at) bytes[at] = packed.charCodeAt(at);
  const {readable, writable} = new DecompressionStream('deflate');
  const writer = writable.getWriter();
  const [json] = await Promise.all([new Response(readable).text(), writer.write(bytes), writer.close()]);
  return JSON.parse(json);
}

/**
 * @template T
 * @param {string} name
 * @returns {Promise<T>}
 */
export function readBlock(name) {
  if (!unpackedBlocks.has(name)) unpackedBlocks.set(name, unpackBlock(name));
  return /** @type {Promise<T>} */ (unpackedBlocks.get(name));
}

/**
 * Columns are stored as the differences between their numbers.
 * @template {string} Name
 * @param {Record<Name, number[]>} stored
 */
export function readColumns(stored) {
  const columns = /** @type {Record<Name, Float64Array>} */ ({});
  for (const name in stored) {
    const column = columns[name] = new Float64Array(stored[name]);
    for (let at = 1; at < column.length; ++at) column[at] += column[at - 1];
  }
  return columns;
}
