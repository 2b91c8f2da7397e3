// What a user has of release c86cd9d, opened by this build through the command line alone. When a test here
// fails, mend the build: the files stay as they are. A later release gets a folder of its own.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { compiledFile, ownFile } from '../../drivers/core/own-files.ts';
import { tempDir, writeFiles } from '../../drivers/testing/files.ts';

const FOLDER = 'e2e-tests/released/c86cd9d';
const kept = (file: string) => ownFile(FOLDER, file);
const text = (file: string) => readFileSync(file, 'utf8');
const json = (file: string) => JSON.parse(text(file));
const lines = (file: string) => text(file).split('\n').filter(Boolean);

/** An empty working folder, and the command line in it. */
function project() {
  const cwd = tempDir();
  const cli = (args: string[]) =>
    execa(process.execPath, [compiledFile('scripts/cli.js'), ...args], { cwd, reject: false, all: true });
  return { cwd, cli };
}

test('the released files and the example projects are unchanged', () => {
  // In the form of sha256sum, with paths from the repository's root.
  const pinned = lines(`${ownFile(FOLDER)}.sha256`).map((line) => ({
    digest: line.slice(0, 64),
    file: line.slice(66),
  }));
  const changed = pinned.filter(
    ({ digest, file }) =>
      !existsSync(ownFile(file)) ||
      createHash('sha256')
        .update(readFileSync(ownFile(file)))
        .digest('hex') !== digest,
  );
  const added = readdirSync(ownFile(FOLDER), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name))
    .filter((found) => !pinned.some(({ file }) => ownFile(file) === found));
  expect(
    [...changed.map(({ file }) => file), ...added],
    'Released files must not be edited, moved or added to, nor their digests: users have them as they are. ' +
      'Restore them, and make the build accept them',
  ).toEqual([]);
});

test('every released name, option and check id is still in the API', () => {
  // The check ids are there as the config's notApplicable.* fields. What a parameter is called is no name.
  function namesIn(file: string) {
    let [section, owner] = ['', ''];
    return lines(file).map((line) => {
      const name = line.trim().replace(/\(.*| [<[].*/, '');
      if (line.startsWith('#')) return (section = name);
      if (line.startsWith(' ')) return `${section} > ${owner} > ${name}`;
      owner = name;
      return `${section} > ${owner}`;
    });
  }
  const released = namesIn(kept('api.snapshot.txt'));
  const current = new Set(namesIn(ownFile('scripts/api.snapshot.txt')));
  expect(released).toContain('# platform-e2e/config > PlatformConfig > notApplicable.journal.golden');
  expect(
    released.filter((name) => !current.has(name)),
    'Released names must stay',
  ).toEqual([]);
});

describe('evidence', () => {
  const [passed, failed] = ['passed', 'failed'].map((name) => json(kept(`evidence/${name}/evidence.json`)));

  test('goes whole through a merge, and into its reports', async () => {
    const { cli, cwd } = project();
    const lanes = ['--lane-id', 'product-mock', 'codex/ubuntu/vanilla-ni'];
    const merge = await cli(['gate', 'merge', kept('evidence'), '--shards', '1', ...lanes, '--out', 'out']);
    expect(merge.exitCode, merge.all).toBe(1);
    const out = (file: string) => path.join(cwd, 'out', file);
    expect(json(out('product-mock/evidence.json'))).toMatchObject({ ...passed, shards: 1 });
    // A merge is never partial: that tests were selected becomes a failure of its own.
    expect(json(out('codex-ubuntu-vanilla-ni/evidence.json'))).toMatchObject({
      ...failed,
      partial: false,
      playwrightArgs: [],
      failures: [...failed.failures, { message: expect.stringContaining('only some of its tests') }],
    });
    expect(text(out('codex-ubuntu-vanilla-ni/junit.xml'))).toContain('greeting.txt is not in the project');
  });

  test('is added to a released ledger, whose lines stay', async () => {
    const { cli, cwd } = project();
    const before = text(kept('ledger.jsonl'));
    writeFiles(cwd, { 'ledger.jsonl': before });
    const added = await cli(['gate', 'ledger', kept('evidence'), '--ledger', 'ledger.jsonl']);
    expect(added.exitCode, added.all).toBe(0);
    const file = path.join(cwd, 'ledger.jsonl');
    expect(text(file).slice(0, before.length)).toBe(before);
    const records = lines(file)
      .slice(lines(kept('ledger.jsonl')).length)
      .map((line) => JSON.parse(line));
    expect(records.toSorted((a, b) => a.laneId.localeCompare(b.laneId))).toMatchObject([
      {
        laneId: 'codex/ubuntu/vanilla-ni',
        runId: '4242',
        trigger: 'schedule',
        startedAt: failed.startedAt,
        endedAt: new Date(Date.parse(failed.startedAt) + Number(failed.durationMs)).toISOString(),
        verdict: 'failed',
        partial: true,
        failures: [{ class: 'red', check: 'dispatch.file', hard: false }],
      },
      { laneId: 'product-mock', trigger: 'local', startedAt: passed.startedAt, verdict: 'passed' },
    ]);
  });
});

// The ledger is what "gate ledger" made of the two runs above, copied to 14 nights and several lanes.
describe('the ledger and the quarantine', () => {
  const history = ['--ledger', kept('ledger.jsonl'), '--now', '2026-03-10T12:00:00Z', '--json'];
  const quarantine = ['--quarantine', kept('quarantine.json')];

  test('give the stable days', async () => {
    const { stdout } = await project().cli(['gate', 'promotion', ...history]);
    expect(JSON.parse(stdout)).toMatchObject({
      verdict: 'passed',
      lanes: [{ id: 'product-mock', days: 14 }],
    });
  });

  test('give each entry its standing, and propose the flaky lane', async () => {
    const { stdout, stderr } = await project().cli(['gate', 'quarantine', ...history, ...quarantine]);
    expect(JSON.parse(stdout)).toMatchObject({
      entries: [
        { laneId: 'codex/ubuntu/vanilla-ni', check: 'dispatch.file', state: 'in force' },
        { laneId: 'codex/windows/vanilla-ni', state: 'in force' },
        { laneId: 'gemini/macos/vanilla-ni', check: 'ui.stream', state: 'exhausted' },
      ],
      proposals: [{ laneId: 'claude-code/ubuntu/vanilla-ni', passed: 10, class: 'infra-flake' }],
    });
    expect(stderr).toMatch(/#123 .*product-flake .*2026-03-15/);
    expect(stderr).toMatch(/acme\/platform#45 .*infra-flake .*2026-03-18/);
    expect(stderr).toMatch(/OPS-7 .*quota-exhausted .*2 renewals/);
  });

  test('give each lane of the matrix its verdict', async () => {
    const matrix = ['--matrix', kept('harness-os-support.json')];
    const { stdout } = await project().cli(['gate', 'freshness', ...history, ...quarantine, ...matrix]);
    const { runId, lanes } = JSON.parse(stdout);
    expect([runId, lanes.length]).toEqual(['113', 24]);
    for (const [id, state, why] of [
      ['claude-code/ubuntu/vanilla-ni', 'green', 're-run'],
      ['claude-code/macos/vanilla-ni', 'red', 'rehearsal'],
      ['claude-code/windows/vanilla-ni', 'red', 'only some'],
      ['codex/ubuntu/vanilla-ni', 'quarantined', '#123'],
      ['codex/windows/vanilla-ni', 'red', 'no quarantine hides'],
    ] as const)
      expect(lanes).toContainEqual(expect.objectContaining({ id, state, why: expect.stringContaining(why) }));
  });
});

describe('the floors and the time baseline', () => {
  /** Audits the repository of which "audit --adopt --update" wrote them. */
  async function audit(change: (files: Record<string, unknown>) => Record<string, unknown>) {
    const { cli, cwd } = project();
    writeFiles(cwd, {
      ...change(json(kept('audited-repo.json'))),
      'testing/floors.json': text(kept('floors.json')),
      'testing/time-baseline.json': text(kept('time-baseline.json')),
    });
    return JSON.parse((await cli(['audit', '--json'])).stdout);
  }

  test('pass the repository that they were written for', async () => {
    expect(await audit((files) => files)).toMatchObject({
      verdict: 'passed',
      findings: [],
      excused: 6,
      workspaces: [
        { dir: 'packages/sdk', floor: { testFiles: 2, lineCoveragePct: 80 } },
        { dir: 'packages/web', floor: { testFiles: 1, lineCoveragePct: 45 } },
      ],
    });
  });

  test('fail it for a lost test file and for a sleep that is 1 ms longer', async () => {
    const { findings } = await audit((files) => {
      Reflect.deleteProperty(files, 'packages/sdk/b.test.ts');
      const sleeper = 'packages/web/c.test.ts';
      return { ...files, [sleeper]: String(files[sleeper]).replace('1000', '1001') };
    });
    expect(findings.map(({ kind, file }: Record<string, string>) => `${kind} ${file}`).sort()).toEqual([
      'floor testing/floors.json',
      'sleep packages/web/c.test.ts',
    ]);
  });
});

test('each fault is listed with all its fields', async () => {
  const file = kept('faults.json');
  const list = await project().cli(['prove', '--demo', '--list', '--json', '--faults', file]);
  expect(list.exitCode, list.all).toBe(0);
  const listed: { id: string }[] = JSON.parse(list.stdout).faults;
  for (const fault of json(file).faults)
    expect(listed.find(({ id }) => id === fault.id)).toMatchObject(fault);
});

test('the transcript is played to its end', async () => {
  const { cli, cwd } = project();
  const agent = cli(['mock-agent', '--transcript', kept('transcript.json')]);
  onTestFinished(async () => {
    agent.kill();
    await agent;
  });
  const frames = agent[Symbol.asyncIterator]();
  const send = (frame: object) => agent.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...frame })}\n`);
  const answers: Record<string, object> = {
    'session/request_permission': { outcome: { outcome: 'selected', optionId: 'go' } },
    'fs/write_text_file': {},
    'fs/read_text_file': { content: 'two' },
  };
  let id = 0;
  /** The answer, with the updates and the calls that came before it. */
  async function request(method: string, params: object) {
    send({ id: ++id, method, params });
    const seen: unknown[] = [];
    for (;;) {
      const { done, value } = await frames.next();
      if (done) throw new Error(`The agent ended before it answered ${method}: ${(await agent).stderr}`);
      const frame = JSON.parse(value);
      if (!frame.method) return { ...frame, seen };
      seen.push(frame.params.update ?? frame.params);
      if ('id' in frame) send({ id: frame.id, result: answers[frame.method] });
      if (frame.params.update?.content?.text === 'Waiting')
        send({ method: 'session/cancel', params: { sessionId: frame.params.sessionId } });
    }
  }
  const prompt = (sessionId: string) =>
    request('session/prompt', { sessionId, prompt: [{ type: 'text', text: 'Go' }] });
  const chunk = (kind: string, words: string) => ({
    sessionUpdate: `${kind}_chunk`,
    content: { text: words },
  });
  const place = { cwd, mcpServers: [] };
  const notes = path.join(cwd, 'notes.txt');

  const clientCapabilities = { fs: { readTextFile: true, writeTextFile: true } };
  expect(await request('initialize', { protocolVersion: 1, clientCapabilities })).toMatchObject({
    result: { authMethods: [{ id: 'device', name: 'Device code' }] },
  });
  await request('authenticate', { methodId: 'device' });
  const { result: first } = await request('session/new', place);
  expect(first.modes).toEqual({ currentModeId: 'ask', availableModes: [{ id: 'ask', name: 'Ask first' }] });
  expect(await prompt(first.sessionId)).toMatchObject({
    seen: [
      chunk('agent_thought', 'Grüße, 世界'),
      { sessionUpdate: 'plan', entries: [{ content: 'Take notes', priority: 'high', status: 'pending' }] },
      { toolCall: { title: 'Write notes.txt' }, options: [{ optionId: 'go' }, { optionId: 'halt' }] },
      { path: notes, content: 'one\ntwo\n' },
      { path: notes, line: 2, limit: 1 },
      chunk('agent_message', 'Read: two'),
    ],
    result: { stopReason: 'max_tokens' },
  });
  expect(text(path.join(cwd, 'saved.txt'))).toBe('no terminal');
  expect(await prompt(first.sessionId)).toMatchObject({
    seen: [chunk('agent_message', 'Waiting'), chunk('agent_message', 'Given up')],
    result: { stopReason: 'cancelled' },
  });

  const { result: second } = await request('session/new', place);
  expect(await prompt(second.sessionId)).toMatchObject({
    error: { code: -32042, message: 'Out of quota', data: { retryAfter: 30 } },
  });

  expect(await request('session/load', { ...place, sessionId: 'earlier' })).toMatchObject({
    seen: [chunk('user_message', 'Where were we?')],
  });
  expect(await prompt('earlier')).toMatchObject({
    seen: [chunk('agent_message', 'Back in earlier')],
    result: { stopReason: 'refusal' },
  });
});
