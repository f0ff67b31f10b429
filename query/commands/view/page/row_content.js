// What a row says, in the tree and wherever else it is named.

import {colouredValue} from './colouring.js';
import {counted, el} from './dom.js';
import {Flag, Kind} from './model.js';

/** @import {Model, Section, Words} from './model.js' */

/**
 * `ns::Class::` and `method<T>`
 * @param {string} name
 */
export function splitName(name) {
  let cut = 0;
  let depth = 0;
  for (const {0: token, index} of name.matchAll(/operator.*|::(?!<lambda)|[<>()]/g)) {
    if (token === '::' && depth === 0) cut = index + 2;
    depth += Number(token === '<' || token === '(') - Number(token === '>' || token === ')');
  }
  return [name.slice(0, cut), name.slice(cut)];
}

/**
 * @param {Model} model
 * @param {number} row
 */
export function nameOfRow(model, row) {
  const [scope, own] = splitName(model.functionOf(row)?.name ?? '?');
  return el('span', 'name', el('span', 'scope', scope), own);
}

/**
 * With only its innermost class or namespace, since a row has little room.
 * @param {Model} model
 * @param {number} row
 */
function shortNameOfRow(model, row) {
  const name = model.functionOf(row)?.name ?? '?';
  const [scope, own] = splitName(name);
  const inner = splitName(scope.slice(0, -2))[1].replace(/(?<=\w)<.{12,}>$/, '<…>');
  const element = el('span', 'name', el('span', 'scope', inner && `${inner}::`), own);
  element.title = name;
  return element;
}

/**
 * A call's ending, and whether it had the mark `[untimed]`.
 * @param {string} tail
 * @returns {[string, boolean]}
 */
export function withoutUntimed(tail) {
  const rest = tail.replace(/ *\[untimed\](?=(?: {2}\[\w+\])*$)/, '');
  return [rest, rest !== tail];
}

/**
 * The class for a row's ending.
 * @param {Model} model
 * @param {number} row
 */
export function endingTone(model, row) {
  const flags = model.rows.flags[row];
  if (flags & Flag.raised) return 'raised';
  return flags & Flag.unended ? 'unended' : '';
}

/** @param {Section} section */
export function sectionTone({verdict}) {
  if (verdict === 'FAILED' || verdict === 'never ended') return 'bad';
  return verdict === 'passed' ? 'good' : '';
}

/**
 * @param {Model} model
 * @param {number} row
 */
export function absenceText(model, row) {
  const count = model.rows.subject[row];
  return model.rows.kind[row] === Kind.gap ?
      `gap: ${counted(count, 'call')} counted, not stored` :
      `${counted(count, 'row')} stored, but left out of this page`;
}

/**
 * @param {Model} model
 * @param {number} row
 * @param {Words} words
 * @returns {{className: string, parts: import('./dom.js').Child[]}}
 */
export function contentOfRow(model, row, {head, tail}) {
  const {kind, line, lastLine, event} = model.rows;
  const ids = el('span', 'ids', model.idOf(row), model.isCall(row) && el('span', 'event-id', ` e${event[row]}`));
  switch (kind[row]) {
    case Kind.section: {
      const section = model.sectionOf(row);
      const notes = [counted(section.calls, 'call'), ...section.startedBy ? [`started by ${section.startedBy}`] : []];
      return {
        className: `section ${sectionTone(section) === 'bad' ? 'bad' : ''}`,
        parts: [el('span', 'name', section.name), el('span', `verdict ${sectionTone(section)}`, section.verdict),
          el('span', 'words quiet', notes.join(', ')), ids],
      };
    }
    case Kind.call: {
      const clue = model.clues.has(row) && el('span', 'clue', '*');
      if (clue) clue.title = 'It has a value that the failure mentions';
      const [ending, isUntimed] = withoutUntimed(tail);
      const mark = isUntimed && el('span', 'untimed', '○');
      if (mark) mark.title = 'Untimed: stored without its time';
      return {
        className: 'call',
        parts: [clue, shortNameOfRow(model, row), el('span', 'arguments', colouredValue(head)),
          el('span', `ending ${endingTone(model, row)}`, colouredValue(ending)), mark, ids],
      };
    }
    case Kind.statement:
      return {
        className: 'statement',
        parts: [el('span', 'line-number', `L${line[row]}`), el('span', 'words', colouredValue(tail)),
          lastLine[row] > 0 && el('span', 'jump quiet', `then jumps from L${lastLine[row]}`), ids],
      };
    case Kind.event:
      return {
        className: 'event',
        parts: [el('span', `badge ${endingTone(model, row) ? 'bad' : ''}`, head), head === 'CALL' && nameOfRow(model, row),
          el('span', `words ${endingTone(model, row)}`, colouredValue(tail.replace(/^(raise|handled) /, ''))), ids],
      };
    case Kind.failure: {
      const counts = model.failureOf(row)?.test !== null;
      return {
        className: `failure ${counts ? 'bad' : 'warn'}`,
        parts: [el('span', 'badge', counts ? 'FAILED' : 'FAILED NO TEST'), el('span', 'name', head),
          el('span', 'words', tail.replaceAll(/(?<!\\)\\n/g, '  '))],
      };
    }
    default:
      return {className: 'gap warn', parts: [el('span', 'words', absenceText(model, row))]};
  }
}
