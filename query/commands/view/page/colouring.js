// Colours values and source, and lays a large value out on several lines. No character is changed.

import {el} from './dom.js';

const QUOTED = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`;
const NUMBER = String.raw`(?<![\w#.])-?\d[\w.]*`;

const VALUE_PARTS = new RegExp([
  String.raw`(?<absent><(?:redacted|unread|uninitialised)[^<>]*>|\[(?:untimed|indirect|inherited|after a gap)\]|\((?:destroyed|freed)\))`,
  `(?<string>${QUOTED})`,
  String.raw`(?<field>\b[A-Za-z_]\w*=|\b(?:out|unbound):)`,
  `(?<number>${NUMBER})`,
  String.raw`(?<keyword>\b(?:true|false|nullptr|nullopt|True|False|None|null|undefined)\b)`,
].join('|'), 'g');

const KEYWORDS = `auto bool break case catch char class co_await co_return co_yield const constexpr continue
  default delete do double else enum false float for goto if inline int long namespace new noexcept nullptr
  operator override return short signed sizeof static struct switch template this throw true try typename
  union unsigned using virtual void volatile while async await def elif except fn function let match mut pub
  raise yield`.split(/\s+/);

const SOURCE_PARTS = new RegExp([
  String.raw`(?<absent>"?<redacted>"?)`,
  String.raw`(?<comment>//.*|/\*.*?(?:\*/|$)|^\s*\*(?:\s.*|/.*|$)|(?<!\S)#\s.*)`,
  `(?<string>${QUOTED})`,
  `(?<number>${NUMBER})`,
  String.raw`(?<keyword>\b(?:${KEYWORDS.join('|')})\b)`,
].join('|'), 'g');

/**
 * @param {string} text
 * @param {RegExp} parts Each of its groups is named after a class.
 */
function coloured(text, parts) {
  const fragment = document.createDocumentFragment();
  let done = 0;
  for (const match of text.matchAll(parts)) {
    const groups = match.groups ?? {};
    fragment.append(text.slice(done, match.index), el('span', Object.keys(groups).find((name) => groups[name]) ?? '', match[0]));
    done = match.index + match[0].length;
  }
  fragment.append(text.slice(done));
  return fragment;
}

/** @param {string} text */
export function colouredValue(text) {
  return coloured(text, VALUE_PARTS);
}

/** @param {string} text */
export function colouredSource(text) {
  return coloured(text, SOURCE_PARTS);
}

/**
 * Splits the inside of the outermost braces or list at its commas.
 * @param {string} text
 */
function takeApart(text) {
  const parts = [];
  let opening = '';
  let start = 0;
  let depth = 0;
  for (const {0: token, index} of text.matchAll(new RegExp(`${QUOTED}|->|=\\[|, |[[\\]{}<>()]`, 'g'))) {
    if (['=[', '[', '{', '<', '('].includes(token)) {
      if (depth++ > 0 || (token !== '{' && token !== '=[')) continue;
      start = index + token.length;
      opening = text.slice(0, start);
    } else if (']}>)'.includes(token)) {
      if (--depth === 0 && opening) return {opening, parts: [...parts, text.slice(start, index)], closing: text.slice(index)};
    } else if (token === ', ' && depth === 1 && opening) {
      parts.push(text.slice(start, index));
      start = index + token.length;
    }
  }
  return undefined;
}

/**
 * A field to a line, for whatever is wider than `width`.
 * @param {string} text
 * @param {number} width
 * @returns {string}
 */
export function laidOut(text, width, indent = '') {
  const whole = text.length > width ? takeApart(text) : undefined;
  if (!whole) return text;
  const inner = `${indent}  `;
  const lines = whole.parts.map((part) => inner + laidOut(part, width, inner));
  return `${whole.opening}\n${lines.join(',\n')}\n${indent}${whole.closing}`;
}
