// Where things lie along the timeline: by the clock, which leaves out what is untimed, or by event id.

import {bisect, timeText} from './dom.js';
import {Kind, SliceEnd} from './model.js';

/** @import {Failure, Model, Section} from './model.js' */
/** @typedef {[number, number]} Span */

export class Axis {
  #model;

  /**
   * @param {Model} model
   * @param {boolean} isTime
   */
  constructor(model, isTime) {
    this.#model = model;
    this.isTime = isTime;
    const {thread, depth, end, startNs, endNs, firstEvent, lastEvent} = model.slices;
    /** @type {Span} */
    this.whole = isTime ? [0, Math.max(model.run.endNs, 1)] : [1, model.run.endEvent + 2];
    this.starts = isTime ? startNs : firstEvent;
    this.ends = (isTime ? endNs : lastEvent).map((at, slice) => end[slice] === SliceEnd.never ? this.whole[1] : at + Number(!isTime));
    /** @type {number[][][]} The slices of each thread at each depth, in order. */
    this.lanes = model.run.threads.map(() => []);
    this.untimed = 0;
    for (let slice = 0; slice < thread.length; ++slice) {
      if (startNs[slice] < 0) ++this.untimed;
      if (this.starts[slice] >= 0) (this.lanes[thread[slice]][depth[slice]] ??= []).push(slice);
    }
    this.lanes = this.lanes.map((levels) => levels.filter(Boolean));
  }

  /**
   * The position in `level` of the first slice that reaches `from`.
   * @param {number[]} level
   * @param {number} from
   */
  firstFrom(level, from) {
    return bisect(level.length, (at) => this.ends[level[at]] >= from);
  }

  /**
   * @param {Section} section
   * @returns {Span | undefined}
   */
  spanOfTask(section) {
    const span = this.isTime ? section.time : section.events;
    return span && [span[0], section.verdict === 'never ended' ? this.whole[1] : span[1] + Number(!this.isTime)];
  }

  /** @param {Failure} failure */
  placeOfFailure(failure) {
    return this.isTime ? failure.afterNs ?? undefined : this.#model.rows.event[failure.row] + 1;
  }

  /**
   * That of the row, or else of the nearest of its callers that has one.
   * @param {number} row
   * @returns {Span | undefined}
   */
  spanAround(row) {
    const model = this.#model;
    for (; row >= 0; row = model.parent[row]) {
      const slice = model.firstSlice[row];
      if (slice >= 0 && this.starts[slice] >= 0) return [this.starts[slice], this.ends[slice]];
      if (model.rows.kind[row] === Kind.section) return this.spanOfTask(model.sectionOf(row)) ?? this.#spanOfCallsUnder(row);
    }
    return undefined;
  }

  /**
   * @param {number} row
   * @returns {Span | undefined}
   */
  #spanOfCallsUnder(row) {
    const slices = [...this.#model.childrenOf(row)].map((child) => this.#model.firstSlice[child])
        .filter((slice) => this.starts[slice] >= 0);
    return slices.length > 0 ? [this.starts[slices[0]], this.ends[slices[slices.length - 1]]] : undefined;
  }

  /**
   * @param {Span} span
   * @param {number} most
   */
  * ticks([from, to], most) {
    const rough = Math.max(1, (to - from) / most);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
    for (let at = Math.ceil(Math.max(from, this.whole[0]) / step) * step; at <= Math.min(to, this.whole[1]); at += step) {
      yield {at, label: this.isTime ? timeText(at, step) : `e${at}`};
    }
  }
}
