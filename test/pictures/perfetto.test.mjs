// The file of `export --perfetto`, read by the rules of Perfetto's importer.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import {altered, answerOf, emptyTrace, newDirectory, pythonTrace, sensorium, traceOf, vector} from './harness.mjs';

const DEEPEST = 512;

// It sorts by time, so the file's order must be that already on each track. An `E` ends the
// innermost slice.
function exported(trace) {
  const answer = answerOf('export', trace, '--perfetto', path.join(newDirectory(), 'run.json'));
  const {traceEvents} = JSON.parse(fs.readFileSync(answer.path, 'utf8'));
  const tracks = new Map();
  const slices = [];
  for (const event of traceEvents.filter(({name}) => name !== 'process_name')) {
    if (event.ph === 'M') {
      tracks.set(event.tid, {name: event.args.name, stack: [], ts: 0});
      continue;
    }
    const track = tracks.get(event.tid);
    assert.ok(event.ts >= track.ts && track.stack.length < DEEPEST, JSON.stringify(event));
    track.ts = event.ts;
    if (event.ph === 'E') {
      track.stack.pop().end = event.ts;
    } else {
      slices.push({...event, track: track.name, parent: track.stack.at(-1)?.name});
      if (event.ph === 'B') track.stack.push(slices.at(-1));
    }
  }
  assert.equal(slices.length, answer.slices + answer.instants + answer.tasks);
  const named = (pattern) => slices.filter(({name}) => pattern.test(name));
  return {answer, slices, named, process: traceEvents[0].args.name};
}

test('calls nest as in the trace, with their values and their recorded durations', () => {
  const {answer, named, slices, process} = exported(traceOf('suite'));
  assert.match(process, /^kiosk_test \(run /);
  const [price] = named(/^Price$/).filter(({args}) => args.arguments === '(cents=250, count=2)');
  assert.deepEqual([price.parent, price.track, price.args.result], ['Total', 'main', '-> 500']);
  const {duration_ns} = answerOf('frame', traceOf('suite'), price.args.ids.split(' ')[0]).frame.call;
  assert.equal(Math.round((price.end - price.ts) * 1000), duration_ns);
  assert.deepEqual([answer.never_ended, answer.untimed_calls, answer.calls_not_stored], [0, 0, 0]);
  assert.deepEqual(slices.filter(({track}) => track === 'test cases').map(({name}) => name),
      ['Kiosk.LogsIn', 'Kiosk.Throws', 'Kiosk.BrewsOnTwoThreads', 'FAILED Kiosk.AddsUp']);
  assert.match(named(/^Login$/)[0].args.arguments, /password=<redacted #/);
  assert.equal(named(/^Label$/)[0].args.result, '-> "</script><img id=planted src=x><!--{{title}}!"');
});

test('raises, statements and failures are instants inside their frames', () => {
  const {named} = exported(traceOf('suite'));
  assert.deepEqual(named(/out_of_range/).map(({ph, name, parent}) => [ph, name.split(' ')[0], parent]),
      [['i', 'raise', 'Parse'], ['i', 'handled', 'Kiosk_Throws_Test::TestBody']]);
  const [parse] = named(/^Parse$/);
  assert.equal(parse.end, named(/^raise/)[0].ts);
  assert.match(parse.args.time, /its end was not timed/);
  assert.ok(named(/^L\d+$/).some(({args, parent}) => parent === 'Total' && args.event.includes('total=700')));
  const [failure] = named(/^FAILED: assertion at kiosk_test.cc/);
  assert.deepEqual([failure.ph, failure.parent, failure.args.test], ['i', 'Kiosk_AddsUp_Test::TestBody', 'Kiosk.AddsUp']);
});

test('a coroutine has a slice on each thread that ran it, and an arrow between them', () => {
  const [first, second, ...others] = exported(traceOf('suite')).named(/^Brew$/);
  assert.deepEqual([first.track, second.track, others], ['main', 'main/Kiosk.BrewsOnTwoThreads#1', []]);
  assert.ok(first.end < second.ts && first.bind_id === second.bind_id);
  assert.deepEqual([first.flow_in, first.flow_out, second.flow_in, second.flow_out], [false, true, true, false]);
});

test('calls without a time are counted and not drawn', () => {
  const {answer, named} = exported(traceOf('long'));
  assert.ok(answer.untimed_calls > 0 && answer.calls_not_stored > 0);
  const {calls_total} = answerOf('info', traceOf('long')).meta;
  assert.equal(answer.slices + answer.untimed_calls + answer.calls_not_stored, calls_total);
  assert.ok(named(/^Price$/).every(({args}) => !args.result.includes('untimed')));
  assert.equal(named(/RunsLong_Test::TestBody/)[0].args.calls_not_stored, answer.calls_not_stored);
});

test('a stack is cut at a depth that Perfetto takes, and the crash is kept', () => {
  const {answer, named} = exported(traceOf('crash'));
  assert.equal(named(/^Descend$/).length + answer.deep_calls, 5001);
  assert.equal(named(/^FAILED: SIGSEGV/).length, 1);
  assert.match(sensorium(['export', traceOf('crash'), '--perfetto', answer.path]).stdout, /^left out: 45\d\d call\(s\) over 500 deep/m);
});

test('frames of a killed run have no end', () => {
  const {answer, slices, process} = exported(vector('killed'));
  assert.match(process, /INCOMPLETE/);
  const open = slices.filter(({cat, ph, end}) => cat === 'call' && ph === 'B' && end === undefined);
  assert.ok(open.length > 0 && open.every(({args}) => args.result.startsWith('(open)')));
  assert.equal(open.length, answer.never_ended);
});

test('foreign, empty and oddly named traces are exported too', () => {
  const [load] = exported(pythonTrace()).named(/^load$/);
  assert.deepEqual([load.parent, load.tid, load.ts, load.end, load.args.arguments], ['main', 1, 1, 2, '(strict=True)']);
  assert.deepEqual(exported(emptyTrace()).slices, []);
  const odd = altered(pythonTrace(), `UPDATE code_objects SET qualname = 'a"' || CAST(x'ff0a' AS TEXT) WHERE id = 1`);
  assert.equal(exported(odd).slices[0].name, 'a"\\xff\\n');
});
