// Records the project through the official client. The other files ask about what this leaves.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import {audit, officialClient, project, recordedStore, run, sensorium, textOf, work} from './harness.mjs';

test('the official client lists the tools, records a failing test and asks why', async (t) => {
  fs.rmSync(work, {recursive: true, force: true});
  const source = path.join(work, 'source');
  fs.cpSync(new URL('project', import.meta.url), source, {recursive: true});
  assert.equal(run(recordedStore, ['cmake', '-S', source, '-B', project]).status, 0);
  const client = await officialClient(t, recordedStore, ['--allow-run']);
  const names = (await client.listTools()).tools.map((tool) => tool.name);
  assert.deepEqual(names.slice(0, 9), ['runs', 'info', 'tree', 'frame', 'grep', 'exceptions', 'flow', 'watch', 'diff']);
  assert.deepEqual(names.slice(-4), ['refocus', 'record', 'operation_status', 'operation_cancel']);

  const progress = [];
  const recorded = await client.call(
      'record', {command: ['cmake-sensorium', 'test', '--output-on-failure'], focus: ['Price'], cwd: project},
      {onprogress: (notice) => progress.push(notice.progress)});
  const [, made] = textOf(recorded).match(/^exit 8: the program's own status.*; recorded (\S+)\n/);
  assert.equal(recorded.isError, undefined);
  assert.ok(progress.length > 0 && progress.every((n, i) => i === 0 || n > progress[i - 1]));
  assert.deepEqual(audit(recordedStore)[0].runs, [made]);
  assert.ok(audit(recordedStore)[0].cpu_ms > 0);

  assert.match(textOf(recorded), /^tea" \\x1b\[2J.*\n\| verdict: MATCH\n\| exit 0: all is well$/m);
  assert.match(textOf(recorded), /^--- stderr ---\n(.*\n)*sensorium: failed: /m);

  const answer = await client.call('frame', {fn: 'Price'});
  assert.equal(textOf(answer),
               'exit 0: yes; read the answer\n' + sensorium(recordedStore, 'frame', made, '--fn', 'Price').stdout);
  assert.match(textOf(answer), /^return: 253$/m);
});
