// Records the project. The other files ask about what this leaves.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import {run} from '../agents/harness.mjs';
import {build, checkout, code, sensorium, source, store, work} from './harness.mjs';

test('the project is recorded with and without statements, and explained', () => {
  fs.rmSync(work, {recursive: true, force: true});
  fs.cpSync(new URL('project', import.meta.url), source, {recursive: true});
  fs.mkdirSync(path.join(checkout, '.git'));
  fs.writeFileSync(code, `\ufeff${fs.readFileSync(code, 'utf8').replaceAll('\n', '\r\n')}`);
  assert.equal(run(store, ['cmake', '-S', source, '-B', build]).status, 0);
  const runs = {};
  const last = () => JSON.parse(sensorium('info', 'last', '--json').stdout).answer.run.id;
  for (const [name, flags] of Object.entries({focused: ['--focus', '*'], plain: []})) {
    const {status, stderr} = run(store, ['cmake-sensorium', 'test', '-B', build, ...flags]);
    assert.equal(status, 8, stderr);
    runs[name] = last();
  }
  const {status, stderr} = sensorium('explain', '--sarif', path.join(work, 'explained.sarif'));
  assert.equal(status, 0, stderr);
  fs.writeFileSync(path.join(work, 'runs.json'), JSON.stringify({...runs, explained: last()}));
});
