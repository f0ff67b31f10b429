// Records the project. The other files draw what this leaves.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import {run} from '../agents/harness.mjs';
import {answerOf, oddHeader, source, store, traceOf, work} from './harness.mjs';

test('the project is recorded: its suites, a passing case, a long one and crashes', () => {
  fs.rmSync(work, {recursive: true, force: true});
  fs.cpSync(new URL('project', import.meta.url), source, {recursive: true});
  const header = path.join(source, oddHeader);
  fs.mkdirSync(path.dirname(header));
  const lines = ['\xef\xbb\xbf// For the caf\xe9.', 'inline int Tip(int cents) {', '\treturn cents / 10;', '}', ''];
  fs.writeFileSync(header, lines.join('\r\n'), 'latin1');
  const build = path.join(work, 'build');
  assert.equal(run(store, ['cmake', '-S', source, '-B', build]).status, 0);

  const runs = {suite: '-*DISABLED*', passing: '*Throws', long: '*RunsLong', crash: '*Crashes'};
  for (const [name, filter] of Object.entries(runs)) {
    const {status, stderr} = run(store, ['cmake-sensorium', 'run', '-B', build, '--focus', 'Total', 'kiosk_test', '--',
      '--gtest_also_run_disabled_tests', `--gtest_filter=${filter}`]);
    assert.equal(status === 0, name === 'passing', stderr);
    fs.renameSync(answerOf('info', 'last').run.path, traceOf(name));
  }
  for (const [name, filter] of Object.entries({several: '-*Crowd*', 12: '*Crowd*/0', 82: '*Crowd*/1'})) {
    const {status, stderr} = run(store, ['cmake-sensorium', 'run', '-B', build, '--focus', 'Stall::Sum', '--focus', 'Stall_SumsUp_Test',
      'stall_test', '--', `--gtest_filter=${filter}`]);
    assert.notEqual(status, 0, stderr);
    fs.renameSync(answerOf('info', 'last').run.path, traceOf(name));
  }
});
