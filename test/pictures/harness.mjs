// The recorded traces, and ways to draw them.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {fileURLToPath} from 'node:url';

import {run} from '../agents/harness.mjs';

export const work = path.resolve('../pictures/work');
export const source = path.join(work, 'the source');
export const store = path.join(work, 'store');
export const oddHeader = 'odd </script><b id=planted>.h';

// Each of them is a file outside the store, like a trace from CI.
export const traceOf = (name) => path.join(work, `${name}.db`);

export const newDirectory = () => fs.mkdtempSync(path.join(work, 'scratch '));

export const sensorium = (args, options) => run(store, ['sensorium', ...args], options);

export function answerOf(...args) {
  const {status, stdout, stderr} = sensorium([...args, '--json']);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout).answer;
}

function sqlite(trace, ...statements) {
  const {status, stderr} = run(store, ['sqlite3', '-bail', trace, 'PRAGMA synchronous = OFF', ...statements]);
  assert.equal(status, 0, stderr);
  return trace;
}

// A copy of a trace with `sql` applied to it.
export function altered(trace, sql) {
  const copy = path.join(newDirectory(), 'altered.db');
  fs.copyFileSync(trace, copy);
  return sqlite(copy, sql);
}

export function vector(name) {
  const dump = fileURLToPath(new URL(`../../vectors/traces/${name}.sql`, import.meta.url));
  return sqlite(path.join(newDirectory(), `${name}.db`), `.read '${dump}'`);
}

// As Python's recorder would write it: `main` calls `load`, which raises.
export function pythonTrace() {
  const error = '{"type":"KeyError","msg":"port","serial":1}';
  return sqlite(path.join(newDirectory(), 'python.db'), `
    CREATE TABLE meta (key, value);
    CREATE TABLE code_objects (id INTEGER PRIMARY KEY, file, qualname, firstlineno);
    CREATE TABLE frames (id INTEGER PRIMARY KEY, parent_id, code_id, call_event_id, return_event_id, depth,
      thread_id, closed_by, unwind_exc, kind);
    CREATE TABLE events (id INTEGER PRIMARY KEY, ts_ns, thread_id, kind, frame_id, code_id, line, payload, task_id);
    CREATE TABLE output (id INTEGER PRIMARY KEY, after_event_id, stream, data);
    CREATE TABLE fingerprints (thread_id, hash, n_events);
    CREATE TABLE tasks (id INTEGER PRIMARY KEY, name, thread_id);
    CREATE TABLE task_fingerprints (task_id, name, hash, n_events);
    INSERT INTO meta VALUES ('trace_format', '3'), ('argv', '["app.py"]'), ('cwd', '"/app"'), ('exit_status', '1'),
      ('incomplete', 'false'), ('uncaught', '${error}');
    INSERT INTO code_objects VALUES (1, '/app/app.py', 'main', 9), (2, '/app/app.py', 'load', 3);
    INSERT INTO frames VALUES (1, NULL, 1, 1, NULL, 0, 1e14, 'unwind', '${error}', 'function'),
      (2, 1, 2, 2, NULL, 1, 1e14, 'unwind', '${error}', 'function');
    INSERT INTO events VALUES (1, 1000, 1e14, 'CALL', NULL, 1, 9, '{"args":{}}', NULL),
      (2, 2000, 1e14, 'CALL', NULL, 2, 3, '{"args":{"strict":{"k":"bool","v":true}}}', NULL),
      (3, 3000, 1e14, 'RAISE', 2, 2, 4, '{"exc":${error}}', NULL),
      (4, 4000, 1e14, 'RAISE', 1, 1, 10, '{"exc":${error}}', NULL);`);
}

export function emptyTrace() {
  return altered(pythonTrace(), `DELETE FROM events; DELETE FROM frames; DELETE FROM meta WHERE key = 'uncaught';
    UPDATE meta SET value = '0' WHERE key = 'exit_status'`);
}
