// `sensorium dap`, through the protocol's official client.

import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import {require} from '../agents/harness.mjs';
import {code, lineOf, program, runOf, sensorium, source, store, tests, work} from './harness.mjs';

const {DebugClient} = require('@vscode/debugadapter-testsupport');
const env = {...process.env, SENSORIUM_DIR: store};

class Editor extends DebugClient {
  said = '';

  static async start(t) {
    const editor = new Editor(program, 'dap', 'sensorium', {env});
    editor.defaultTimeout = 60_000;
    editor.on('output', ({body}) => editor.said += body.output);
    await editor.start();
    t.after(() => editor.stop());
    return editor;
  }

  static async open(t, launch) {
    const editor = await Editor.start(t);
    await editor.stopAfter(Promise.all([editor.configurationSequence(), editor.launch(launch)]));
    return editor;
  }

  async stopAfter(request) {
    [{body: this.stopped}] = await Promise.all([this.waitForEvent('stopped'), request]);
    this.stack = (await this.stackTraceRequest({threadId: this.stopped.threadId})).body.stackFrames;
  }

  // Gives the function and the line where it then stands.
  async go(command) {
    await this.stopAfter(this[`${command}Request`]({threadId: this.stopped.threadId}));
    return this.place;
  }

  get place() {
    return [this.stack[0].name.replace(/.*::/, ''), this.stack[0].line];
  }

  async list(variablesReference) {
    const {variables} = (await this.variablesRequest({variablesReference})).body;
    return Object.fromEntries(variables.map((variable) => [variable.name, variable]));
  }

  // By the scopes' names, the text of each variable.
  async scopes(depth = 0) {
    const all = {};
    for (const {name, variablesReference} of (await this.scopesRequest({frameId: this.stack[depth].id})).body.scopes) {
      all[name] = Object.fromEntries(Object.values(await this.list(variablesReference)).map((each) => [each.name, each.value]));
    }
    return all;
  }

  async value(expression, depth = 0) {
    return (await this.evaluateRequest({expression, frameId: this.stack[depth].id})).body.result;
  }

  async breakAt(file, ...breakpoints) {
    return (await this.setBreakpointsRequest({source: {path: file}, breakpoints})).body.breakpoints;
  }
}

const at = (name, label) => [name, lineOf(label)];

test('it stops at the failure of the last run, and says what explain found', async (t) => {
  const editor = await Editor.open(t, {});
  assert.deepEqual([editor.stopped.reason, editor.place, editor.stack[0].source.path], ['exception', at('TestBody', 'check'), tests]);
  assert.deepEqual((await editor.threadsRequest()).body.threads, [{id: 1, name: 'main'}]);
  assert.match((await editor.exceptionInfoRequest({threadId: 1})).body.description, /Which is: 600/);
  assert.match(editor.said, /1\. Postage at src\/depot.cc:\d+[^]*the test passes if it is true/);
  assert.ok(!JSON.stringify([editor.said, editor.stopped, await editor.scopes()]).includes('\\u001b'));
});

test('a stop shows the state before its statement, stepping either way', async (t) => {
  const editor = await Editor.open(t, {run: runOf('explained')});
  await editor.breakAt(code, {line: lineOf('add')});
  assert.deepEqual(await editor.go('reverseContinue'), at('Invoice', 'add'));
  assert.equal(editor.stopped.reason, 'breakpoint');
  const {Locals: locals, 'When it ends': ending} = await editor.scopes();
  assert.deepEqual([locals.total, locals.cents, ending['result (later)']], ['300', '300', '600']);
  await editor.breakAt(code);

  assert.deepEqual(await editor.go('stepBack'), at('Invoice', 'call'));
  await assert.rejects(editor.value('cents'), /cents was not recorded here: not in scope/);
  assert.deepEqual(await editor.go('stepIn'), at('Postage', 'heavy'));
  assert.deepEqual(editor.stack.slice(1, 3).map(({line}) => line), [lineOf('call'), lineOf('check')]);
  assert.deepEqual([await editor.value('grams + 1'), await editor.value('grams > 500'), await editor.value('parcel.label', 1)],
      ['501', 'false', '"tea"']);
  assert.deepEqual(await editor.go('next'), at('Postage', 'light'));
  assert.deepEqual(await editor.go('stepOut'), at('Invoice', 'call'));
  assert.deepEqual((await editor.scopes())['Returned by Postage'], {result: '300'});
  assert.deepEqual(await editor.go('next'), at('Invoice', 'add'));
  assert.deepEqual(await editor.go('continue'), at('TestBody', 'check'));
  assert.equal(editor.stopped.reason, 'exception');
});

test('stepping back retraces each step of a call, jumps included', async (t) => {
  const editor = await Editor.open(t, {run: runOf('focused'), task: 'Depot.HalfAKiloIsHeavy'});
  await editor.setFunctionBreakpointsRequest({breakpoints: [{name: 'Invoice'}]});
  assert.deepEqual(await editor.go('reverseContinue'), at('Invoice', 'start'));
  assert.equal(editor.stopped.reason, 'function breakpoint');
  const seen = [];
  do seen.push([editor.place, await editor.scopes()]);
  while ((await editor.go('next'))[1] !== lineOf('return'));
  const lines = seen.map(([[, line]]) => line).filter((line) => line !== lineOf('loop'));
  assert.deepEqual(lines, ['start', 'empty', 'call', 'add', 'empty', 'skip', 'empty', 'call', 'add'].map(lineOf));
  assert.deepEqual(seen.filter(([[, line]]) => line === lineOf('call')).map(([, {Locals}]) => [Locals.total, Locals.cents]),
      [['0', undefined], ['300', undefined]]);
  for (const earlier of seen.reverse()) assert.deepEqual([await editor.go('stepBack'), await editor.scopes()], earlier);

  await editor.setFunctionBreakpointsRequest({breakpoints: []});
  assert.deepEqual((await editor.breakAt(code, {line: lineOf('skip')}))[0].verified, true);
  assert.deepEqual([await editor.go('continue'), await editor.value('parcel.label')], [at('Invoice', 'skip'), '"air"']);
  await editor.go('reverseContinue');
  assert.deepEqual([editor.stopped.reason, editor.stopped.description], ['entry', 'Start of the recording']);
});

test('values open into their parts, and their text stays text', async (t) => {
  const editor = await Editor.open(t, {run: runOf('focused')});
  const {variablesReference} = (await editor.evaluateRequest({expression: 'parcels', frameId: editor.stack[0].id})).body;
  const parcels = await editor.list(variablesReference);
  assert.deepEqual(Object.keys(parcels), ['[0]', '[1]', '[2]']);
  const {label, grams} = await editor.list(parcels['[0]'].variablesReference);
  assert.deepEqual([label.value, grams.value], ['"\\x1b[2J[x](http://e) {0}"', '100']);
  await assert.rejects(editor.value('parcels +'));
  await assert.rejects(editor.value('1 / 0'), /division by zero/);
});

test('a condition picks one run of a long loop, from either side, on its own thread', async (t) => {
  const editor = await Editor.open(t, {run: runOf('focused')});
  await editor.breakAt(code, {line: lineOf('sum'), condition: 'n % 1000 == 500'});
  for (const [command, n] of [['reverseContinue', 2500], ['reverseContinue', 1500], ['reverseContinue', 500], ['continue', 1500]]) {
    assert.deepEqual(await editor.go(command), at('Count', 'sum'));
    assert.deepEqual([await editor.value('n'), await editor.value('sum')], [`${n}`, `${n * (n - 1) / 2}`]);
  }
  assert.deepEqual((await editor.threadsRequest()).body.threads.map(({id}) => id), [1, editor.stopped.threadId]);
  const [waiting] = (await editor.stackTraceRequest({threadId: 1})).body.stackFrames;
  assert.equal(waiting.line, lineOf('join'));

  const [malformed] = await editor.breakAt(code, {line: lineOf('sum'), condition: 'n =='}, {line: lineOf('sum'), condition: 'absent > 1'});
  assert.equal(malformed.verified, false);
  await editor.go('continue');
  assert.match(editor.said, /the condition `absent > 1` could not be decided at 1499 stop/);
});

test('without statements it steps by call, and says what was not recorded', async (t) => {
  const editor = await Editor.open(t, {run: runOf('plain'), task: 'Depot.KnowsZones'});
  assert.deepEqual([editor.stopped.reason, editor.place], ['exception', at('Zone', 'throw')]);
  assert.match((await editor.exceptionInfoRequest({threadId: 1})).body.description, /std::out_of_range\('no zone'\)/);
  const {'Arguments (at entry)': given} = await editor.scopes();
  assert.equal(given.postcode, '12000');
  assert.match(given['(locals)'], /^not recorded; run: sensorium refocus \S+ --focus Zone/);
  await assert.rejects(editor.value('zone'), /zone was not recorded here.*sensorium refocus/);

  await editor.go('stepBack');
  assert.deepEqual([await editor.go('stepBack'), await editor.go('stepBack')], [at('TestBody', 'far'), at('TestBody', 'near')]);
  assert.deepEqual([(await editor.go('stepIn'))[0], await editor.value('postcode'), await editor.value('result')], ['Zone', '1200', '1']);

  const [statement] = await editor.breakAt(code, {line: lineOf('zone')});
  const [call] = await editor.breakAt(tests, {line: lineOf('far')});
  assert.deepEqual([statement.verified, call.verified], [false, true]);
  assert.deepEqual(await editor.go('continue'), at('TestBody', 'far'));

  const copy = fs.mkdtempSync(path.join(work, 'store '));
  fs.cpSync(store, copy, {recursive: true});
  const command = statement.message.replace(/.*: sensorium/, `"${program}"`);
  const {stdout} = spawnSync('sh', ['-c', `${command} >&2 && "${program}" info last --json`], {env: {...env, SENSORIUM_DIR: copy}, encoding: 'utf8'});
  const rerun = await Editor.open(t, {run: JSON.parse(stdout).answer.run.path});
  assert.equal((await rerun.breakAt(code, {line: lineOf('zone')}))[0].verified, true);
});

test('breakpoints that come before the launch are placed by it, in another checkout', async (t) => {
  const elsewhere = path.join(work, 'elsewhere');
  fs.cpSync(path.join(source, 'src'), path.join(elsewhere, 'src'), {recursive: true});
  const editor = await Editor.start(t);
  await editor.initializeRequest();
  await editor.breakAt(path.join(elsewhere, 'src/depot.cc'), {line: lineOf('light')});
  await editor.configurationDoneRequest();
  const placed = editor.waitForEvent('breakpoint');
  await editor.stopAfter(editor.launchRequest({run: runOf('focused'), task: 'Depot.ChargesByWeight', source: elsewhere}));
  assert.deepEqual([editor.stopped.reason, (await placed).body.breakpoint.verified], ['entry', true]);
  await editor.go('continue');
  assert.deepEqual([editor.place, editor.stack[0].source.path], [at('Postage', 'light'), path.join(elsewhere, 'src/depot.cc')]);
  await editor.go('continue');
  assert.equal(editor.stopped.description, 'End of the recording');
});

test('a launch that cannot be made names the cause, and another can follow', async (t) => {
  const editor = await Editor.start(t);
  await editor.initializeRequest();
  await assert.rejects(editor.nextRequest({threadId: 1}), /needs a launch/);
  await assert.rejects(editor.launchRequest({run: 'nope'}), /no trace matches 'nope'/);
  await assert.rejects(editor.launchRequest({run: runOf('plain'), task: 'Nope'}), /Nope/);
  await assert.rejects(editor.launchRequest({source: code}), /is no directory/);
  await editor.launchRequest({});
  await assert.rejects(editor.customRequest('setVariable', {}), /a recording cannot do `setVariable`/);
  await assert.rejects(editor.scopesRequest({frameId: 99999}), /99999/);
  await assert.rejects(editor.variablesRequest({variablesReference: 'x'}), /malformed/);
});

test('a malformed or oversized message gets an error, and the server goes on', () => {
  const framed = (text) => `Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`;
  const good = framed('{"seq": 7, "type": "request", "command": "threads"}');
  const bad = [framed('{"seq": 1, '), framed('[]'), framed('{"seq": 1, "command": 5}'), framed('['.repeat(500_000)),
    'Content-Length: -1\r\n\r\n{}', 'Content-Type: x\r\n\r\n{}', 'Content-Length: 99999999999\r\n\r\n', framed(`"${'x'.repeat(3 << 20)}"`)];
  const {status, stdout} = spawnSync(program, ['dap'], {env, input: bad.join(good) + good, encoding: 'utf8'});
  const replies = stdout.split(/Content-Length: \d+\r\n\r\n/).slice(1).map((reply) => JSON.parse(reply));
  assert.deepEqual([status, replies.map(({success}) => success)], [0, bad.flatMap(() => [false, true])]);
  assert.match(replies.at(-2).message, /over the limit/);
});

test('at a terminal, places open from the current directory', () => {
  assert.match(sensorium('doctor').stdout, /1\. Postage at src\/depot.cc:\d+/);
  const cwd = path.join(source, 'build');
  const {stdout} = spawnSync('script', ['-qec', `"${program}" doctor`, '/dev/null'], {env: {...env, NO_COLOR: '1'}, cwd, encoding: 'utf8'});
  assert.match(stdout, /assertion at \.\.\/depot_test.cc:\d+[^]*1\. Postage at \.\.\/src\/depot.cc:\d+[^]*--at src\/depot.cc:\d+[^]*Invoice \.\.\/src\/depot.cc:\d+ e/);
});
