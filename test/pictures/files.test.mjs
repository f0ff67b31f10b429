// What the two commands read from the disk and write to it.

import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import zlib from 'node:zlib';

import {altered, answerOf, newDirectory, oddHeader, sensorium, source, store, traceOf} from './harness.mjs';

const suite = traceOf('suite');
const commands = [(file, trace = suite) => ['view', trace, '-o', file], (file, trace = suite) => ['export', trace, '--perfetto', file]];

// The answer, and all that the page holds as text.
function view(trace, ...flags) {
  const answer = answerOf('view', trace, '-o', path.join(newDirectory(), 'page.html'), ...flags);
  const html = fs.readFileSync(answer.path, 'utf8');
  const blocks = [...html.matchAll(/ id="block-[^"]+">([^<]*)/g)].map(([, packed]) => zlib.inflateSync(Buffer.from(packed, 'base64')));
  return {text: [html, ...blocks].join('\n'), states: Object.fromEntries(answer.sources.map((file) => [file.path, file.state]))};
}

function assertRefused(args, cause) {
  const {status, stdout, stderr} = sensorium(args);
  assert.deepEqual([status, stdout], [2, ''], args.join(' '));
  assert.match(stderr, cause);
}

test('a file is private, replaces an older one, and is the same every time', () => {
  for (const command of commands) {
    const file = path.join(newDirectory(), 'a picture');
    fs.writeFileSync(file, 'older', {mode: 0o644});
    const {bytes} = answerOf(...command(file));
    const first = fs.readFileSync(file);
    assert.deepEqual([first.length, fs.statSync(file).mode & 0o777], [bytes, 0o600]);
    answerOf(...command(file));
    assert.deepEqual(fs.readFileSync(file), first);
    assert.deepEqual(fs.readdirSync(path.dirname(file)), ['a picture']);
  }
});

test('without -o the page is named after the run', () => {
  const cwd = newDirectory();
  assert.match(sensorium(['view', suite], {cwd}).stdout, /^wrote .*suite.html.*\nopens at FAILED Kiosk.AddsUp: /m);
  assert.deepEqual(fs.readdirSync(cwd), ['suite.html']);
});

test('a path that must not or cannot be written is refused', () => {
  const trace = altered(suite, 'SELECT 1');
  const before = fs.readFileSync(trace);
  const directory = path.dirname(trace);
  fs.symlinkSync(trace, path.join(directory, 'link'));
  execFileSync('mkfifo', [path.join(directory, 'pipe')]);
  const refusals = [
    [trace, /it is a trace/], [`${trace}-wal`, /it is a trace/], [`${directory}/link`, /it is a trace/],
    [traceOf('passing'), /it is a trace/], [`${store}/traces/new.db`, /belongs to the store/],
    [`${store}/redaction.key`, /belongs to the store/], [directory, /it is a directory/],
    [`${directory}/pipe`, /not a regular file/], [`${directory}/absent/page`, /No such file or directory/],
    ['', /not the name of a file/],
  ];
  for (const command of commands) {
    for (const [file, cause] of refusals) assertRefused(command(file, trace), cause);
  }
  assert.deepEqual(fs.readFileSync(trace), before);
  assertRefused(['export', suite], /--perfetto is required/);
  assertRefused(['view', suite, '--limit', '0'], /--limit/);
  assertRefused(['view', suite, '--source', `${directory}/absent`], /is no directory/);
});

test('a damaged trace leaves the older file as it was', () => {
  const damaged = altered(suite, `UPDATE events SET payload = '{' WHERE kind = 'RETURN'`);
  for (const command of commands) {
    const file = path.join(newDirectory(), 'picture');
    fs.writeFileSync(file, 'older');
    assertRefused(command(file, damaged), /is damaged/);
    assert.deepEqual([fs.readFileSync(file, 'utf8'), fs.readdirSync(path.dirname(file))], ['older', ['picture']]);
  }
});

test('source is shown only from the file that was recorded', () => {
  const moved = altered(suite, `UPDATE meta SET value = '"/elsewhere"' WHERE key IN ('root', 'cwd');
    UPDATE code_objects SET file = replace(file, '${source}', '/elsewhere');
    UPDATE cpp_failures SET file = replace(file, '${source}', '/elsewhere')`);
  assert.deepEqual(view(moved).states, {'kiosk_test.cc': 'missing', [oddHeader]: 'missing'});

  const checkout = newDirectory();
  fs.cpSync(source, checkout, {recursive: true});
  const main = path.join(checkout, 'kiosk_test.cc');
  fs.writeFileSync(main, fs.readFileSync(main, 'utf8').replaceAll('\n', '\r\n'));
  fs.appendFileSync(path.join(checkout, oddHeader), '// edited');
  const {states, text} = view(moved, '--source', checkout);
  assert.deepEqual(states, {'kiosk_test.cc': 'shown', [oddHeader]: 'edited'});
  assert.ok(text.includes('"  int total = 0;"') && !text.includes('cents / 10'));
  assert.match(sensorium(['view', moved, '--source', checkout], {cwd: checkout}).stdout, /^no source, edited since the recording: odd /m);

  assert.ok(!view(suite, '--no-source').text.includes('int total = 0'));
});

test('the source gives away nothing that redaction withheld', () => {
  const secrets = ['passed-as-a-password', '480913', 'named-like-a-secret', 'shaped-like-a-secret'];
  const {text} = view(suite);
  for (const secret of [...secrets, 'never-in-the-page', process.env.PATH]) assert.ok(!text.includes(secret), secret);
  for (const kept of ['password=<redacted #', 'const std::string typed = \\"<redacted>\\";', 'out_of_range(\\"no digit\\")']) {
    assert.ok(text.includes(kept), kept);
  }
  const unredacted = view(altered(suite, `UPDATE meta SET value = '{"rule":"v1","mode":"off"}' WHERE key = 'redaction'`));
  for (const secret of secrets) assert.ok(unredacted.text.includes(secret), secret);
});
