// The action catalog, consent, deferred work and receipts.

import assert from 'node:assert/strict';
import crypto from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import {audit, isAlive, newDirectory, newStore, officialClient, pidIn, project, RawClient, run, sensorium,
        statelessMeta, textOf} from './harness.mjs';

const sha256 = (data) => crypto.createHash('sha256').update(data).digest('hex');

const say = {
  id: 'say',
  description: 'Prints its words',
  argv: ['printf', '<%s>', '{word}', '{count}', '{mood}'],
  parameters: {
    word: {type: 'string', pattern: '[^!]*'},
    count: {type: 'integer', minimum: 1, maximum: 5},
    mood: {type: 'enum', values: ['glad', 'sad']},
  },
};

function catalog(actions, save = (text) => text) {
  const file = path.join(newDirectory(), 'actions.json');
  fs.writeFileSync(file, save(JSON.stringify({actions}, null, 2)));
  return file;
}

function assertRefused(result, gate) {
  assert.match(textOf(result), new RegExp(`^exit 2: refused by the ${gate} gate; nothing was run\n`));
  assert.equal(result.isError, true);
}

test('a faulty catalog stops the server, naming the entry and the field', () => {
  const withSlot = (word) => ({parameters: {...say.parameters, word}});
  const withWords = (...argv) => ({argv: [...argv, '{count}', '{mood}']});
  for (const [change, fault] of [
         [{timeout: 5}, 'field timeout: is not one of'],
         [{description: undefined}, 'field description'],
         [{argv: 'make test'}, 'field argv'],
         [{timeout_seconds: 0}, 'field timeout_seconds'],
         [{max_output_bytes: 10}, 'field max_output_bytes'],
         [{sha256: 'abc'}, 'field sha256'],
         [withSlot({type: 'string', pattern: '('}), 'parameter word, field pattern'],
         [withSlot({type: 'enum', values: ['-rf']}), 'parameter word, field values'],
         [withSlot({type: 'integer', minimum: -1, maximum: 1}), 'parameter word, field minimum'],
         [withWords('echo'), 'field argv: must have {word} once'],
         [withWords('echo', '{word}', '{wrod}'), 'field argv: {wrod} is not among'],
         [withWords('echo', '--x={word}'), 'field argv: {word} must be a word by itself'],
         [withWords('{word}'), 'field argv: {word} would let the caller choose'],
         [withWords('env', '/bin/sh', '-ec', '--', '{word}'), 'field argv: {word} would be shell text'],
         [{id: 'first'}, 'field id: an earlier action'],
       ]) {
    const file = catalog([{...say, id: 'first'}, {...say, ...change}]);
    const {status, stderr} = sensorium(newDirectory(), 'mcp', '--actions', file);
    assert.equal(status, 2, fault);
    assert.ok(stderr.includes(`${file}: action 2 (${change.id ?? 'say'}), ${fault}`), stderr);
  }
  for (const [save, fault] of [[(text) => text.slice(0, -9), /not JSON.* line \d+/],
                               [(text) => text.replace('"id"', '"id": "a", "id"'), /action 1, field id: is given twice/],
                               [(text) => text + ' '.repeat(1 << 20), /at most 1048576 bytes/]]) {
    assert.match(sensorium(newDirectory(), 'mcp', '--actions', catalog([say], save)).stderr, fault);
  }
});

test('a parameter is one word of an action, and nothing else runs', async (t) => {
  const store = newDirectory();
  const script = path.join(store, 'script');
  fs.writeFileSync(script, '#!/bin/sh\nseq 9999\n', {mode: 0o755});
  const file = catalog(
      [say, {id: 'slow', description: 'Sleeps', argv: ['sleep', '600'], timeout_seconds: 0.2},
       {id: 'pinned', description: 'Counts', argv: [script], sha256: sha256(fs.readFileSync(script)), max_output_bytes: 4096}],
      (text) => '\ufeff' + text.replaceAll('\n', '\r\n'));
  const client = await officialClient(t, store, ['--actions', file]);
  const good = {word: 'a b; $(id) "{count}"', count: 5, mood: 'glad'};
  assert.match(textOf(await client.call('act', {id: 'say', parameters: good})), /^<a b; \$\(id\) "{count}"><5><glad>$/m);
  for (const change of [{word: '--help'}, {word: '@flags'}, {word: 'a\nb'}, {word: 'no!'}, {word: ['a', 'b']},
                        {count: 6}, {count: '3'}, {count: undefined}, {mood: 'mad'}, {extra: 'x'}]) {
    assertRefused(await client.call('act', {id: 'say', parameters: {...good, ...change}}), 'parameters');
  }
  assertRefused(await client.call('act', {id: 'rm'}), 'catalog');
  assert.deepEqual([audit(store).at(-1).outcome, audit(store).at(-1).gate], ['refused', 'catalog']);
  assertRefused(await client.call('act', {id: 'slow', timeout_seconds: 900}), 'schema');
  await assert.rejects(client.call('record', {command: ['true']}), /Unknown tool: record/);

  assert.match(textOf(await client.call('act', {id: 'slow'})), /^no answer: timed out after 0.2 s; raise timeout_seconds/);
  assert.match(textOf(await client.call('act', {id: 'pinned'})), /^\[\.\.\. \d+ lines/m);
  fs.appendFileSync(script, 'echo more\n');
  assertRefused(await client.call('act', {id: 'pinned'}), 'availability');
  assert.match(textOf(await client.call('actions', {})), /^say: .*\n  available: yes$[^]*^pinned: .*\n  available: no, the SHA-256/m);
});

test("an action's trace has a receipt, and can be refocused until it is altered", async (t) => {
  const store = newStore();
  const file = catalog([{id: 'test', description: 'Runs the tests', argv: ['ctest', '--test-dir', project]}]);
  const client = await officialClient(t, store, ['--actions', file]);
  const focus = ['Price'];
  assertRefused(await client.call('refocus', {focus}), 'refocus');
  const [, id] = textOf(await client.call('act', {id: 'test', defer: true})).match(/^running: operation (\S+) /);
  let result;
  do result = textOf(await client.call('operation_status', {id, wait: 50}));
  while (result.startsWith('running:'));
  const [, made] = result.match(/^exit 8: .*; recorded (\S+)\n/);
  const receipts = audit(store).filter((line) => line.tool === 'act');
  assert.deepEqual(receipts.map((line) => [line.outcome, line.allowed_by, line.operation, line.runs, line.shown_sha256]),
                   [['completed', 'action:test', id, [made], sha256(result)]]);

  const later = await officialClient(t, store, ['--actions', file]);
  assertRefused(await later.call('refocus', {run: made, focus, build_dir: store}), 'schema');
  assertRefused(await later.call('refocus', {run: made, focus: []}), 'schema');
  const [, rerun] = textOf(await later.call('refocus', {run: made, focus}))
      .match(/^exit 0: [^]*\nrun: (\S+)\n[^]*\nrefocus verdict: MATCH/);
  assert.deepEqual([audit(store).at(-1).allowed_by, audit(store).at(-1).runs], ['action:test', [rerun]]);

  const verified = sensorium(store, 'verify', made);
  assert.equal(verified.status, 0);
  assert.match(verified.stdout, new RegExp(`digest: ${receipts[0].digests[made]}\nthe same as in the receipt`));
  const trace = path.join(store, 'traces', `${made}.db`);
  fs.writeFileSync(trace, fs.readFileSync(trace, 'latin1').replaceAll('"v":253', '"v":750'), 'latin1');
  const altered = sensorium(store, 'verify', made);
  assert.deepEqual([altered.status, /^ALTERED/m.test(altered.stdout)], [1, true]);
  assertRefused(await client.call('refocus', {run: made, focus}), 'refocus');
});

test('one spool always converts to one digest', () => {
  const store = newDirectory();
  const spools = newDirectory();
  run(store, [path.join(`${project}.sensorium`, 'till')], {env: {SENSORIUM_SPOOL: spools}});
  const digests = [1, 2].map(() => {
    const copy = newDirectory();
    fs.cpSync(spools, copy, {recursive: true});
    fs.rmSync(path.join(store, 'traces'), {recursive: true, force: true});
    run(store, ['cmake-sensorium', 'convert', copy]);
    return sensorium(store, 'verify', 'last').stdout.match(/digest: (\w{64})/)[1];
  });
  assert.equal(digests[0], digests[1]);
});

test('a person allows a command once or for good, denies it, or revokes it', async (t) => {
  const store = newDirectory();
  const file = catalog([say]);
  const answers = [];
  const client = await officialClient(t, store, ['--actions', file, '--ask'], ({message}) => {
    assert.match(message, /\n\necho /);
    return answers.shift();
  });
  const decide = (decision, rest) => answers.push({action: 'accept', content: {decision, ...rest}});
  const echo = (...words) => client.call('record', {command: ['echo', ...words]});
  const allowed = async (call, authority) => {
    assert.match(textOf(await call), /^exit 0:/);
    assert.match(audit(store).at(-1).allowed_by, authority);
  };
  const asksAndIsDenied = async (call, answer = {action: 'decline'}) => {
    answers.push(answer);
    assertRefused(await call(), 'consent');
    assert.equal(answers.length, 0);
  };

  await allowed(client.call('record', {command: ['printf', '<%s>', 'a', '2', 'sad'], cwd: path.dirname(file)}), /^action:say/);
  decide('once');
  await allowed(echo('a'), /^once/);
  for (const answer of [{action: 'accept', content: {decision: 'deny'}}, {action: 'cancel'},
                        {action: 'decline', content: {decision: 'once'}}]) {
    await asksAndIsDenied(() => echo('a'), answer);
  }
  decide('always_exact');
  await allowed(echo('a'), /^grant:/);
  await allowed(echo('a'), /^grant:/);
  await asksAndIsDenied(() => echo('a', 'b'));
  await asksAndIsDenied(() => client.call('record', {command: ['echo', 'a'], cwd: store}));
  decide('always_prefix', {prefix_words: 2});
  await allowed(echo('p', 'q'), /^grant:/);
  await allowed(echo('p', 'r', 's'), /^grant:/);
  await asksAndIsDenied(() => echo('pp'));

  const [, id] = sensorium(store, 'consent', 'list').stdout.match(/^\w+ +exact .*: echo a\n(\w+) +prefix .*: echo p \.\.\.\n$/);
  assert.equal(sensorium(store, 'consent', 'revoke', id).status, 0);
  assert.equal(sensorium(store, 'consent', 'revoke', id).status, 2);
  await asksAndIsDenied(() => echo('p', 'q'));
  await allowed(echo('a'), /^grant:/);
});

test('under 2026-07-28 the question is a result, whose state serves once', async (t) => {
  const client = await RawClient.connect(t, newDirectory(), ['--ask']);
  const args = {command: ['echo', 'a']};
  assertRefused(await client.call('record', args), 'consent');
  const {error} = await client.request('tools/call', {name: 'record', arguments: args, _meta: statelessMeta()});
  assert.deepEqual([error.code, error.data], [-32021, {requiredCapabilities: {elicitation: {form: {}}}}]);

  const _meta = statelessMeta({elicitation: {}});
  const {resultType, inputRequests, requestState} = await client.call('record', args, {_meta});
  const [[key, question]] = Object.entries(inputRequests);
  assert.deepEqual([resultType, question.method], ['input_required', 'elicitation/create']);
  const inputResponses = {[key]: {action: 'accept', content: {decision: 'once'}}};
  assert.equal((await client.call('record', args, {_meta, inputResponses})).resultType, 'input_required');
  const retry = {_meta, inputResponses, requestState};
  assertRefused(await client.call('record', args, {...retry, requestState: requestState + '0'}), 'consent');
  assertRefused(await client.call('record', {command: ['echo', 'b']}, retry), 'consent');
  assert.match(textOf(await client.call('record', args, retry)), /^exit 0:.*\na\n/);
  assertRefused(await client.call('record', args, retry), 'consent');
});

test('a deferred build is cancelled with no process left behind', async (t) => {
  const store = newStore();
  process.env.STUCK_PID = path.join(store, 'pid');
  const file = catalog([{id: 'build', description: 'Hangs', argv: ['cmake-sensorium', 'build', '--target', 'stuck'], cwd: project}]);
  const client = await officialClient(t, store, ['--actions', file]);
  const [, id] = textOf(await client.call('act', {id: 'build', defer: true})).match(/operation (\S+) /);
  await pidIn(process.env.STUCK_PID);
  const family = () => fs.readdirSync('/proc').filter((pid) => {
    try {
      return isAlive(pid) && fs.readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`SENSORIUM_DIR=${store}\0`);
    } catch {
      return false;
    }
  }).map(Number);
  assert.ok(family().length >= 4);
  assert.match(textOf(await client.call('runs', {})), /^exit 0:/);
  assert.match(textOf(await client.call('operation_status', {id})), /^running: /);
  assert.match(textOf(await client.call('operation_cancel', {id})), /^exit 0: .* was cancelled/);
  assert.deepEqual(family(), [client.transport.pid]);
  assert.match(textOf(await client.call('operation_status', {id})), /^no answer: cancelled/);
  assertRefused(await client.call('operation_status', {id: 'op-0'}), 'operations');
  assert.deepEqual(audit(store).filter((line) => line.tool === 'act').map((line) => line.outcome), ['cancelled']);
});

test('two servers keep one chain, and verify names the first line that is wrong', async (t) => {
  const store = newDirectory();
  const chain = path.join(store, 'mcp.jsonl');
  const clients = await Promise.all([1, 2].map(() => RawClient.connect(t, store)));
  await Promise.all(clients.map(async (client) => {
    for (let n = 0; n < 50; ++n) await client.call('runs', {n});
  }));
  const lines = fs.readFileSync(chain, 'utf8').trimEnd().split('\n');
  const [, key, head] = sensorium(store, 'verify').stdout.match(/verified: 100 line.*\npublic key: (\w+)\nhead: (\w+)/);

  // As the documentation tells anyone to check them.
  const publicKey = crypto.createPublicKey(
      {format: 'jwk', key: {kty: 'OKP', crv: 'Ed25519', x: Buffer.from(key, 'hex').toString('base64url')}});
  const [, signed, signature] = lines[1].match(/^(.*),"sig":"(\w+)"}$/);
  assert.ok(crypto.verify(null, Buffer.from(signed), publicKey, Buffer.from(signature, 'hex')));
  assert.deepEqual([JSON.parse(lines[1]).prev, head], [sha256(lines[0]), sha256(lines[99])]);

  const verifyAfter = (edit, ...flags) => {
    const edited = [...lines];
    edit(edited);
    fs.writeFileSync(chain, edited.join('\n') + '\n');
    const {status, stdout} = sensorium(store, 'verify', ...flags);
    return `${status} ${stdout.split('\n')[1]}`;
  };
  assert.match(verifyAfter((all) => all[6] = all[6].replace('refused', 'completed')), /^1 BROKEN: line 7 was changed/);
  assert.match(verifyAfter((all) => all.splice(0, 1)), /^1 BROKEN: line 1 was removed/);
  assert.match(verifyAfter((all) => all.splice(40, 0, ...all.splice(4, 1))), /^1 BROKEN: line 5 was reordered/);
  assert.match(verifyAfter((all) => all.splice(9, 0, all[2])), /^1 BROKEN: line 10 was repeated/);
  assert.match(verifyAfter((all) => all.pop()), /^0 verified: 99/);
  assert.match(verifyAfter((all) => all.pop(), '--expect', head), /^1 BROKEN: .* line 100 was removed/);

  // What a server leaves if it is killed within its write, or just short of the newline.
  for (const [kept, torn, count] of [[90, 90, 100], [Infinity, undefined, 101]]) {
    fs.writeFileSync(chain, [...lines.slice(0, 99), lines[99].slice(0, kept)].join('\n'));
    assert.equal(sensorium(store, 'verify').status, 0);
    await clients[0].call('runs', {});
    assert.match(sensorium(store, 'verify').stdout, new RegExp(`verified: ${count} `));
    assert.equal(audit(store).at(-1).torn_bytes, torn);
  }
  assert.match(verifyAfter((all) => all.push(fs.readFileSync(chain, 'utf8').split('\n')[100]), '--expect', head), /^0 /);
});
