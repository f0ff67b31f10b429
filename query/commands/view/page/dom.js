// Making elements and words. Text enters the page only as text nodes; its policy forbids markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...Child} children
 */
export function el(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) {
    if (child) element.append(child);
  }
  return element;
}

/**
 * @param {string} className
 * @param {() => void} action
 * @param {...Child} children
 */
export function button(className, action, ...children) {
  const element = el('button', className, ...children);
  element.type = 'button';
  element.addEventListener('click', action);
  return element;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Gives a function that fills `element`. Of several fillings under way, only the newest lands.
 * @param {HTMLElement} element
 */
export function latestInto(element) {
  let newest = 0;
  return async (/** @type {Promise<Node[]>} */ content) => {
    const own = ++newest;
    const nodes = await content;
    if (own === newest) element.replaceChildren(...nodes);
    return own === newest;
  };
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}

/**
 * How many of `length` items come before the first for which `isPast` holds.
 * @param {number} length
 * @param {(index: number) => boolean} isPast
 */
export function bisect(length, isPast) {
  let low = 0;
  for (let high = length; low < high;) {
    const middle = (low + high) >> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * `1 call`, `2,048 calls`
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString('en')} ${count === 1 ? noun : plural}`;
}

/**
 * @param {number} ns
 * @param {number} [step] Digits down to this many nanoseconds are shown; three digits without it.
 */
export function timeText(ns, step) {
  const power = clamp(Math.floor(Math.log10(Math.max(ns, step ?? 1)) / 3), 0, 3);
  const unit = 1000 ** power;
  const digits = step ? clamp(-Math.floor(Math.log10(step / unit)), 0, 9) : 0;
  const number = step ? (ns / unit).toFixed(digits) : Number((ns / unit).toPrecision(3));
  return `${number} ${['ns', 'µs', 'ms', 's'][power]}`;
}
