// What the tests share: stores, the real binaries, and two kinds of client.

import assert from 'node:assert/strict';
import {spawn, spawnSync} from 'node:child_process';
import fs from 'node:fs';
import {createRequire} from 'node:module';
import path from 'node:path';
import readline from 'node:readline';
import {setTimeout as sleep} from 'node:timers/promises';

// ctest starts each file in the build tree, where tools/dev installs the packages.
export const require = createRequire(path.resolve('package.json'));
export const work = path.resolve('work');
export const project = path.join(work, 'build');  // Its build tree.
export const recordedStore = path.join(work, 'store');

const bin = process.env.SENSORIUM_BIN_DIR;

export function newDirectory() {
  return fs.mkdtempSync(path.join(work, 'scratch '));
}

// A copy of the store that holds the project's failed test.
export function newStore() {
  const store = newDirectory();
  fs.cpSync(recordedStore, store, {recursive: true, preserveTimestamps: true});
  return store;
}

function environment(store, changes) {
  return {
    ...process.env,
    PATH: `${bin}:${process.env.PATH}`,
    SENSORIUM_DIR: store,
    SENSORIUM_NO_INVOCATION_LOG: '',
    ...changes,
  };
}

export function run(store, [program, ...args], options = {}) {
  return spawnSync(program, args, {env: environment(store, options.env), encoding: 'utf8', cwd: options.cwd});
}

export function sensorium(store, ...args) {
  return run(store, ['sensorium', ...args]);
}

export function audit(store) {
  return fs.readFileSync(path.join(store, 'mcp.jsonl'), 'utf8').trimEnd().split('\n').map(JSON.parse);
}

export const textOf = (result) => result.content[0].text;

export function isAlive(pid) {
  try {
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

// The process id that a command writes to `file` once it runs.
export async function pidIn(file) {
  for (let tries = 0; !fs.existsSync(file) || !fs.readFileSync(file, 'utf8').endsWith('\n'); ++tries) {
    assert.ok(tries < 3000, `nothing wrote ${file}`);
    await sleep(20);
  }
  return Number(fs.readFileSync(file, 'utf8'));
}

// The official client. `answer` fills in the server's forms.
export async function officialClient(t, store, flags, answer) {
  const {Client} = require('@modelcontextprotocol/sdk/client/index.js');
  const {StdioClientTransport} = require('@modelcontextprotocol/sdk/client/stdio.js');
  const {ElicitRequestSchema} = require('@modelcontextprotocol/sdk/types.js');
  const capabilities = answer ? {elicitation: {form: {}}} : {};
  const client = new Client({name: 'test', version: '1'}, {capabilities});
  if (answer) client.setRequestHandler(ElicitRequestSchema, ({params}) => answer(params));
  await client.connect(
      new StdioClientTransport({command: 'sensorium', args: ['mcp', ...flags], env: environment(store)}));
  t.after(() => client.close());
  client.call = (name, args, options) =>
      client.callTool({name, arguments: args}, undefined, {timeout: 600_000, ...options});
  return client;
}

export function statelessMeta(capabilities = {}) {
  return {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': capabilities,
  };
}

// Sends exactly the lines that it is given, and sees every line that comes back.
export class RawClient {
  #lines;
  #nextId = 1000;

  constructor(t, store, flags = [], env = {}) {
    this.server = spawn('sensorium', ['mcp', ...flags], {env: environment(store, env), cwd: work});
    this.#lines = readline.createInterface({input: this.server.stdout})[Symbol.asyncIterator]();
    this.exited = new Promise((resolve) => this.server.on('exit', resolve));
    t.after(() => this.close());
  }

  static async connect(t, store, flags, {version = '2025-11-25', capabilities = {}, env} = {}) {
    const client = new RawClient(t, store, flags, env);
    client.greeting = (await client.request('initialize', {protocolVersion: version, capabilities})).result;
    client.send({method: 'notifications/initialized'});
    return client;
  }

  sendLine(line) {
    this.server.stdin.write(line + '\n');
  }

  send(message) {
    this.sendLine(JSON.stringify({jsonrpc: '2.0', ...message}));
  }

  // Undefined once the server has closed its output.
  async next() {
    const {value, done} = await this.#lines.next();
    return done ? undefined : JSON.parse(value);
  }

  // Fails if anything else arrives first.
  async request(method, params) {
    const id = this.#nextId++;
    this.send({id, method, params});
    const response = await this.next();
    assert.equal(response.id, id);
    return response;
  }

  async call(name, args, rest = {}) {
    return (await this.request('tools/call', {name, arguments: args, ...rest})).result;
  }

  close() {
    this.server.stdin.end();
    return this.exited;
  }
}
