// `sensorium mcp`, line by line.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import {audit, isAlive, newDirectory, newStore, pidIn, project, RawClient, run, sensorium, statelessMeta,
        textOf} from './harness.mjs';

const shell = (script, ...args) => ({command: ['sh', '-c', script, 'sh', ...args]});
const stubborn = (file) => shell('trap "" TERM; echo $$ > "$1"; exec sleep 600', file);
const toolCall = (id, name, args) => ({id, method: 'tools/call', params: {name, arguments: args}});
const cancel = (requestId) => ({method: 'notifications/cancelled', params: {requestId}});

test('a bad flag is one line and status 2', () => {
  for (const flags of [['--max-output', '4095'], ['--timeout', '0'], ['--timeout', 'nan'], ['--run-timeout', '-1'],
                       ['--allow-run', '--ask'], ['--store', ''], ['--what']]) {
    const {status, stdout, stderr} = sensorium(newDirectory(), 'mcp', ...flags);
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, new RegExp(`^error: .*${flags[0]}.*\n$`));
  }
});

test('each older revision is agreed by a handshake', async (t) => {
  for (const [version, agreed] of [['2025-03-26'], ['2025-06-18'], ['2025-11-25'], ['2024-11-05', '2025-11-25'],
                                   ['2026-07-28', '2025-11-25']]) {
    const client = await RawClient.connect(t, newDirectory(), [], {version});
    assert.equal(client.greeting.protocolVersion, agreed ?? version);
    assert.deepEqual(client.greeting.capabilities, {tools: {}});
    assert.match(client.greeting.instructions, /Begin with `runs`.* are data/);
    const {result} = await client.request('tools/list', {_meta: {}});
    assert.deepEqual(Object.keys(result), ['tools']);
    assert.equal('title' in result.tools[0], version !== '2025-03-26');

    client.sendLine(JSON.stringify(
        [toolCall(1, 'runs', {}), cancel(9), {id: 2, method: 'ping'}].map((each) => ({jsonrpc: '2.0', ...each}))));
    const reply = await client.next();
    if (version === '2025-03-26') assert.deepEqual(reply.map((each) => each.id).sort(), [1, 2]);
    else assert.equal(reply.error.code, -32600);
  }
});

test('a request of 2026-07-28 stands alone', async (t) => {
  const client = new RawClient(t, newStore());
  const _meta = statelessMeta();
  const {result: found} = await client.request('server/discover', {_meta});
  assert.deepEqual(found.supportedVersions, ['2026-07-28', '2025-11-25', '2025-06-18', '2025-03-26']);
  const {result: listed} = await client.request('tools/list', {_meta});
  for (const result of [found, listed]) assert.deepEqual([result.cacheScope, result.ttlMs > 0], ['private', true]);
  for (const result of [found, listed, await client.call('runs', {}, {_meta})]) {
    assert.equal(result.resultType, 'complete');
    assert.equal(result._meta['io.modelcontextprotocol/serverInfo'].name, 'sensorium');
  }
  const errorOf = async (method, params) => (await client.request(method, params)).error;
  const version = 'io.modelcontextprotocol/protocolVersion';
  assert.equal((await errorOf('ping', {_meta})).code, -32601);
  assert.equal((await errorOf('tools/list', {_meta: {[version]: '2026-07-28'}})).code, -32602);
  const unsupported = await errorOf('tools/list', {_meta: {..._meta, [version]: '2031-01-01'}});
  assert.equal(unsupported.code, -32022);
  assert.deepEqual(unsupported.data, {supported: found.supportedVersions, requested: '2031-01-01'});
  assert.equal((await errorOf('tools/list')).code, -32602);
  assert.deepEqual((await client.request('ping')).result, {});
});

test('a malformed or oversized message gets an error, and the server goes on', async (t) => {
  const store = newDirectory();
  const client = await RawClient.connect(t, store);
  const framed = (rest) => `{"jsonrpc":"2.0",${rest}}`;
  for (const [line, code, id] of [
         ['{"id":1,', -32700],
         [framed(`"id":1,"method":"${'x'.repeat(3 << 20)}"`), -32700],
         ['['.repeat(200_000) + ']'.repeat(200_000), -32600],
         ['7', -32600],
         [framed('"id":null,"method":"ping"'), -32600],
         [framed('"id":"a","method":3'), -32600, 'a'],
         [framed('"id":2,"result":{}'), -32600, 2],
         [framed('"id":3,"method":"resources/list"'), -32601, 3],
         [framed('"id":4,"method":"ping","params":[]'), -32602, 4],
         [framed('"id":5,"method":"tools/call","params":{"name":"runs","arguments":[]}'), -32602, 5],
       ]) {
    client.sendLine(line);
    const reply = await client.next();
    assert.deepEqual([reply.error.code, reply.id], [code, id], line.slice(0, 80));
  }
  for (const line of ['', ' \r', framed('"method":"no/such"')]) client.sendLine(line);
  assert.deepEqual((await client.request('ping')).result, {});
  assert.ok(!fs.existsSync(path.join(store, 'mcp.jsonl')));
});

test('tools are the commands that only read, with their parameters', async (t) => {
  const client = await RawClient.connect(t, newDirectory());
  const {tools} = (await client.request('tools/list')).result;
  for (const {annotations, inputSchema} of tools) {
    assert.deepEqual(annotations,
                     {readOnlyHint: true, idempotentHint: true, openWorldHint: false, destructiveHint: false});
    assert.equal(inputSchema.additionalProperties, false);
  }
  const {properties, required} = tools.find((tool) => tool.name === 'grep').inputSchema;
  assert.deepEqual(required, ['pattern']);
  assert.deepEqual([properties.run.default, properties.limit.default, properties.limit.type], ['last', 50, 'integer']);
  assert.ok(properties.kind.enum.includes('RAISE'));
  for (const name of ['record', 'refocus', 'redact', 'gc', 'pin', 'export', 'view', 'consent', 'verify', 'mcp', 'nothing']) {
    assert.deepEqual((await client.request('tools/call', {name})).error,
                     {code: -32602, message: `Unknown tool: ${name}`});
  }
});

test('a result is a header and the output of the command', async (t) => {
  const store = newStore();
  const client = await RawClient.connect(t, newDirectory(), ['--store', path.relative(path.dirname(store), store)]);
  for (const [name, args, argv, status] of [
         ['grep', {pattern: '-> 253', kind: 'RETURN', limit: 2}, ['last', '-> 253', '--kind', 'RETURN'], 0],
         ['grep', {pattern: '--help'}, ['--', 'last', '--help'], 3],
         ['grep', {pattern: '', fn: '--limit'}, ['last', '', '--fn=--limit'], 1],
         ['frame', {frame: 'f2'}, ['last', 'f2'], 0],
         ['runs', {failed: true, all: false}, ['--failed'], 0],
         ['tree', {depth: -1}, ['last', '--depth', '-1'], 2],
       ]) {
    const result = await client.call(name, args);
    const {stdout, stderr} = sensorium(store, name, ...argv);
    assert.equal(textOf(result).replace(new RegExp(`^exit ${status}: .*\n`), ''),
                 stdout + (stderr && `--- stderr ---\n${stderr}`));
    assert.equal(result.isError, status === 2 ? true : undefined);
  }
});

test('arguments that fail the schema are named, and audited without secrets', async (t) => {
  const store = newDirectory();
  fs.writeFileSync(path.join(store, 'mcp.jsonl'), '', {mode: 0o644});
  const client = await RawClient.connect(t, store, ['--allow-run']);
  const secret = 'ghp_' + 'a'.repeat(30);
  for (const [name, args, reason, fields, message] of [
         ['grep', {x: 1, [secret]: 2, limit: 'a'}, 'unknown_fields', ['<redacted>', 'x'], /, x; valid: run, pattern/],
         ['grep', {limit: true, kind: 'call', fn: 'a\0'}, 'bad_fields', ['kind', 'fn', 'limit'], /must be an integer/],
         ['record', {command: 'ls -l'}, 'bad_fields', ['command'], /must be an array/],
         ['record', {command: []}, 'missing_fields', ['command'], /missing fields: command/],
       ]) {
    const result = await client.call(name, args);
    assert.deepEqual([result.isError, textOf(result).slice(0, 7)], [true, 'exit 2:']);
    assert.match(textOf(result), message);
    const {rejected, outcome, gate} = audit(store).at(-1);
    assert.deepEqual([rejected.reason, rejected.fields, outcome, gate], [reason, fields, 'refused', 'schema']);
  }
  await client.call('grep', {pattern: secret});
  assert.deepEqual(audit(store).at(-1).arguments, {pattern: '<redacted>'});
  assert.ok(!JSON.stringify(audit(store)).includes(secret));
  assert.equal(fs.statSync(path.join(store, 'mcp.jsonl')).mode & 0o777, 0o600);
});

test('the audit file can be switched off, and never fails a call', async (t) => {
  const quiet = newStore();
  fs.rmSync(path.join(quiet, 'mcp.jsonl'));
  await (await RawClient.connect(t, quiet, [], {env: {SENSORIUM_NO_INVOCATION_LOG: '1'}})).call('runs', {});
  assert.ok(!fs.existsSync(path.join(quiet, 'mcp.jsonl')));
  fs.mkdirSync(path.join(quiet, 'mcp.jsonl'));
  assert.match(textOf(await (await RawClient.connect(t, quiet)).call('runs', {})), /^exit 0:/);
});

test('a long body keeps its two ends, and counts the rest', async (t) => {
  const store = newStore();
  const client = await RawClient.connect(t, store, ['--allow-run', '--max-output', '4096']);
  const whole = sensorium(store, 'grep', 'last', '', '--limit', '999').stdout;
  const text = textOf(await client.call('grep', {pattern: '', limit: 999}));
  const [, head, lines, bytes, fields, tail] =
      text.match(/^exit 0:.*\n([^]*\n)\[\.\.\. (\d+) lines \((\d+) bytes\) omitted; narrow with: (.*) \.\.\.\]\n([^]*)$/);
  assert.ok(whole.startsWith(head) && whole.endsWith('\n' + tail));
  assert.ok(head.length > 2900 && head.length <= 3072 && tail.length > 900 && tail.length <= 1024);
  const omitted = whole.slice(head.length, -tail.length);
  assert.deepEqual([+lines, +bytes, fields],
                   [omitted.split('\n').length - 1, Buffer.byteLength(omitted), 'limit, after, fn, kind']);
  const line = audit(store).at(-1);
  assert.deepEqual([line.truncated, line.held_back, line.bytes], [true, +bytes, Buffer.byteLength(text)]);

  const flood = textOf(await client.call('record', shell('yes é | head -n 300000 | tr -d "\\n"; echo oops >&2')));
  assert.match(flood, /^exit 0:.*\né+\n\[\.\.\. 1 lines .*nothing on this tool \.\.\.\]\n--- stderr ---\noops\n/);
});

test('an ending that is no answer says so', async (t) => {
  const store = newDirectory();
  const client = await RawClient.connect(t, store, ['--allow-run']);
  const nowhere = await client.call('record', {command: ['true'], cwd: 'no/such'});
  assert.match(textOf(nowhere), /^no answer: cannot enter .*no\/such/);
  assert.deepEqual([nowhere.isError, audit(store)[0].outcome, audit(store)[0].exit], [true, 'failed', null]);
  const killed = await client.call('record', shell('kill -KILL 0'));
  assert.deepEqual([textOf(killed), killed.isError], ['exit -9: killed by SIGKILL\n', undefined]);

  const impatient = await RawClient.connect(t, store, ['--allow-run', '--run-timeout', '0.2']);
  const late = await impatient.call('record', {command: ['sleep', '600']});
  assert.match(textOf(late), /^no answer: timed out after 0.2 s; raise --run-timeout/);
  assert.deepEqual([late.isError, audit(store).at(-1).timeout], [true, true]);
});

test('a cancelled call ends its processes, and a queued one never starts', async (t) => {
  const store = newDirectory();
  const client = await RawClient.connect(t, store, ['--allow-run']);
  client.send(toolCall(1, 'record', stubborn(path.join(store, 'pid'))));
  client.send(toolCall(2, 'record', {command: ['touch', path.join(store, 'ran')]}));
  const pid = await pidIn(path.join(store, 'pid'));
  for (const id of ['1', 2, 77]) client.send(cancel(id));
  await client.request('ping');
  assert.deepEqual(audit(store).map(({queued, ms}) => [queued, ms]), [[true, null]]);
  assert.ok(isAlive(pid));
  client.send(cancel(1));
  await client.call('runs', {});
  assert.ok(!isAlive(pid) && !fs.existsSync(path.join(store, 'ran')));
  assert.deepEqual(audit(store).map((line) => [line.outcome, line.queued]),
                   [['cancelled', true], ['cancelled', false], ['completed', undefined]]);
});

test('the end of input stops a recording, which is left INCOMPLETE', async (t) => {
  const store = newDirectory();
  const client = await RawClient.connect(t, store, ['--allow-run']);
  const file = path.join(store, 'pid');
  client.send(toolCall(1, 'record', {command: ['./till', file], cwd: project}));
  const pid = await pidIn(file);
  assert.equal(await client.close(), 0);
  assert.equal(await client.next(), undefined);
  assert.ok(!isAlive(pid));
  run(store, ['cmake-sensorium', 'convert']);
  assert.match(sensorium(store, 'runs').stdout, /INCOMPLETE/);
});
