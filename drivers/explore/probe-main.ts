// Loaded into a platform's Node commands with --import. It lists their changes to the disk, and can spoil one.
// It imports only Node's own modules, so that a copy of it can go with a bug report.
//
// E2E_PROBE_ROOT  Only changes under this folder count. The probe keeps its notes in scratch/ there.
// E2E_PROBE       "HOW ACTION N" acts at the Nth change of that action, such as "kill write 1". HOW is one of:
//   watch   Does nothing.
//   kill    Sends itself SIGKILL before the change.
//   tear    The same, once half of the bytes are written.
//   full    Fails the change, and every later one that needs space, with ENOSPC.
//   fail    Fails that one change with EIO.
//   pause   Waits before the change, until a second command has ended or has begun to wait.
//   follow  Is that second command.
/* eslint-disable no-restricted-syntax -- it holds a command still, and notices when one sleeps */
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import path from 'node:path';
import timers from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

type Call = (...args: unknown[]) => unknown;
type Form = 'sync' | 'callback' | 'promise';

interface Change {
  action: string;
  file?: string;
  /** Does the part of the call that comes before this change, and this share of the change itself. */
  begin?: (share: number) => void;
}

const [how = 'watch', action, nth] = (process.env.E2E_PROBE ?? '').split(' ');
const root = path.resolve(process.env.E2E_PROBE_ROOT ?? '.');
const note = (name: string): string => path.join(root, 'scratch', `probe.${name}`);
const PAUSE_MS = Number(process.env.E2E_PROBE_PAUSE_MS ?? 10_000);
const NEEDS_SPACE = ['create', 'write', 'mkdir', 'copy', 'link'];

const opened = new Map<unknown, string>();
// An earlier process of the same command may have made changes too.
const changes = fs.existsSync(note('log'))
  ? fs.readFileSync(note('log'), 'utf8').split('\n').slice(0, -1)
  : [];
let isFull = false;
let isInside = false;

/** Node's functions call one another, and the probe calls them too. Only the outermost call counts. */
function inside<T>(work: () => T): T {
  const was = isInside;
  isInside = true;
  try {
    return work();
  } finally {
    isInside = was;
  }
}

const leave = (name: string, text = ''): void => inside(() => fs.appendFileSync(note(name), text));
const exists = (file?: string): boolean => !!file && !!fs.statSync(file, { throwIfNoEntry: false });
const readField = (owner: unknown, name: string): unknown =>
  typeof owner === 'object' && owner ? Reflect.get(owner, name) : undefined;
const toDescriptor = (target: unknown): unknown => readField(target, 'fd') ?? target;

function locate(target: unknown): string | undefined {
  if (target instanceof URL) return fileURLToPath(target);
  if (typeof target === 'string' || Buffer.isBuffer(target)) return path.resolve(target.toString());
  return opened.get(toDescriptor(target));
}

function toBytes(data: unknown): Buffer {
  if (Array.isArray(data)) return Buffer.concat(data.map(toBytes));
  if (ArrayBuffer.isView(data)) return Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  return Buffer.from(typeof data === 'string' ? data : '');
}

const cut = (bytes: Buffer, share: number): Buffer => bytes.subarray(0, Math.floor(bytes.length * share));

function open(target: unknown, flags: unknown): Change[] {
  const has = (bit: number, letters: RegExp): boolean =>
    typeof flags === 'number' ? (flags & bit) !== 0 : typeof flags === 'string' && letters.test(flags);
  const file = locate(target);
  if (!exists(file)) return has(fs.constants.O_CREAT, /[wa]/) ? [{ action: 'create', file }] : [];
  return has(fs.constants.O_TRUNC, /^w\+?$/) ? [{ action: 'truncate', file }] : [];
}

function write(target: unknown, data: unknown, ...rest: unknown[]): Change[] {
  const [offset, length, position] =
    typeof data === 'string' || Array.isArray(data) ? [0, null, rest[0]] : rest;
  const from = typeof offset === 'number' ? offset : 0;
  const begin = (share: number): void => {
    const bytes = cut(
      toBytes(data).subarray(from, typeof length === 'number' ? from + length : undefined),
      share,
    );
    fs.writeSync(
      Number(toDescriptor(target)),
      bytes,
      0,
      bytes.length,
      typeof position === 'number' ? position : null,
    );
  };
  return [{ action: 'write', file: locate(target), begin }];
}

const writeWhole =
  (usualFlag: string) =>
  (target: unknown, data: unknown, options: unknown): Change[] => {
    if (typeof toDescriptor(target) === 'number') return write(target, data);
    const given = readField(options, 'flag');
    const [file = '', flag] = [locate(target), typeof given === 'string' ? given : usualFlag];
    if (flag.includes('x') && exists(file)) return [];
    const begin = (share: number): void => fs.writeFileSync(file, cut(toBytes(data), share), { flag });
    return [...open(file, flag), { action: 'write', file, begin }];
  };

const at =
  (name: string, index: number, when: (file?: string) => boolean = () => true) =>
  (...args: unknown[]): Change[] => {
    const file = locate(args[index]);
    return when(file) ? [{ action: name, file }] : [];
  };

/** What each function of `fs` changes, from its arguments. */
const FUNCTIONS: Record<string, (...args: unknown[]) => Change[]> = {
  open,
  write,
  writev: write,
  writeFile: writeWhole('w'),
  appendFile: writeWhole('a'),
  mkdir: at('mkdir', 0, (file) => !exists(file)),
  mkdtemp: at('mkdir', 0),
  rename: at('rename', 1),
  link: at('link', 1),
  symlink: at('link', 1),
  copyFile: at('copy', 1),
  cp: at('copy', 1),
  truncate: at('truncate', 0),
  ftruncate: at('truncate', 0),
  chmod: at('chmod', 0),
  rm: at('remove', 0, exists),
  rmdir: at('remove', 0, exists),
  unlink: at('remove', 0, exists),
};

const sleep = Atomics.wait.bind(Atomics);

function waitFor(name: string): void {
  const cell = new Int32Array(new SharedArrayBuffer(4));
  for (const end = Date.now() + PAUSE_MS; !fs.existsSync(note(name)) && Date.now() < end;)
    sleep(cell, 0, 0, 5);
}

function refuse({ action, file, begin }: Change): Error {
  begin?.(0);
  const [code, text] = isFull ? ['ENOSPC', 'no space left on device'] : ['EIO', 'i/o error'];
  return Object.assign(new Error(`${code}: ${text}, ${action} '${file ?? ''}'`), { code, path: file });
}

/** Gives the error with which the change must fail, if any. */
function meet(change: Change): Error | undefined {
  if (!change.file?.startsWith(root + path.sep)) return undefined;
  const line = `${change.action} ${JSON.stringify(path.relative(root, change.file))}`;
  // The promise form of rm calls unlink.
  if (change.action === 'remove' && changes.at(-1) === line) return undefined;
  changes.push(line);
  leave('log', `${line}\n`);
  if (isFull && NEEDS_SPACE.includes(change.action)) return refuse(change);
  const count = changes.filter((one) => one.startsWith(`${change.action} `)).length;
  if (change.action !== action || count !== Number(nth)) return undefined;
  leave('hit', line);
  if (how === 'pause') waitFor('go');
  isFull = how === 'full';
  if (isFull || how === 'fail') return refuse(change);
  if (how !== 'kill' && how !== 'tear') return undefined;
  change.begin?.(how === 'tear' ? 0.5 : 0);
  process.kill(process.pid, 'SIGKILL');
  return undefined;
}

function wrap(owner: object, name: string, around: (call: Call, args: unknown[]) => unknown): void {
  const original: unknown = Reflect.get(owner, name);
  if (typeof original !== 'function') return;
  // A proxy keeps the function's own properties, which util.promisify reads.
  const apply = (_: unknown, self: unknown, args: unknown[]): unknown =>
    around((...given) => Reflect.apply(original, self, given) as unknown, args);
  Reflect.set(owner, name, new Proxy(original, { apply }));
}

function noteOpened(target: unknown, result: unknown): void {
  opened.set(toDescriptor(result), locate(target) ?? '');
  if (typeof result === 'object' && result)
    for (const name of ['write', 'writev', 'writeFile', 'appendFile', 'truncate'])
      watch(result, name, 'promise', result);
}

/** `leading` is the first argument that a method of a file handle goes without. */
function watch(owner: object, name: string, form: Form, ...leading: unknown[]): void {
  wrap(owner, form === 'sync' ? `${name}Sync` : name, (call, args) => {
    if (isInside) return call(...args);
    const error = inside(() => {
      try {
        return FUNCTIONS[name]?.(...leading, ...args).reduce<Error | undefined>(
          (first, change) => first ?? meet(change),
          undefined,
        );
      } catch {
        // The call is wrong in itself, and Node will say how.
        return undefined;
      }
    });
    const done = args.at(-1) as Call;
    if (error && form === 'sync') throw error;
    if (error && form === 'promise') return Promise.reject(error);
    if (error) {
      process.nextTick(done, error);
      return undefined;
    }
    const keep = (result: unknown): unknown => (noteOpened(args[0], result), result);
    if (name !== 'open') return inside(() => call(...args));
    if (form === 'sync') return keep(call(...args));
    if (form === 'promise') return (call(...args) as Promise<unknown>).then(keep);
    return call(...args.slice(0, -1), (failure: unknown, fd: unknown) =>
      done(failure, failure ? fd : keep(fd)),
    );
  });
}

for (const name of Object.keys(FUNCTIONS)) {
  watch(fs, name, 'sync');
  watch(fs.promises, name, 'promise');
  // These two, like streams, go through open and write.
  if (name !== 'writeFile' && name !== 'appendFile') watch(fs, name, 'callback');
}
for (const name of ['close', 'closeSync'])
  wrap(fs, name, (call, args) => (opened.delete(args[0]), call(...args)));

if (how === 'pause') process.on('exit', () => leave('hit'));
if (how === 'follow') {
  waitFor('hit');
  process.on('exit', () => leave('go'));
  // A short sleep is taken for a wait on the paused command's lock. A long one is only a deadline.
  for (const [owner, name, delay] of [
    [globalThis, 'setTimeout', 1],
    [timers, 'setTimeout', 0],
    [Atomics, 'wait', 3],
  ] as const)
    wrap(owner, name, (call, args) => (Number(args[delay]) <= 1000 && leave('go'), call(...args)));
}
syncBuiltinESMExports();
