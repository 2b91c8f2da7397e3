import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ownFile } from '../../../drivers/core/own-files.ts';
import { selfCommand } from '../../lane/config-flags.ts';
import { resolveValue } from '../audit/follow/expressions.ts';

interface Job {
  name?: string;
  if?: string;
  environment?: string;
  concurrency?: unknown;
}

const read = (file: string) => readFileSync(ownFile(file), 'utf8');
const find = (...globs: string[]) => globSync(globs, { cwd: ownFile(), dot: true }).sort();
const workflows = find('.github/workflows/*.yml', 'templates/*.yml');

/** The job's condition, if it has one, at an event. */
const runsAt = (event: string, { if: condition = 'true' }: Job) =>
  resolveValue(`\${{ ${condition} }}`, { github: { event_name: event } }) !== false;

const hasCredentials = (job: Job) => /secrets\.|"id-token"/.test(JSON.stringify(job));

test('no workflow or action lets a package runner fetch what is not installed', () => {
  const fetching = /\b(npx(?! --no-install )|npm (exec|x)\b|pnpx|bunx|dlx)\b.*/g;
  const files = [...workflows, ...find('.github/actions/**/*.yml')];
  expect(files.flatMap((file) => read(file).match(fetching) ?? [])).toEqual([]);
  expect(selfCommand()).toEqual(['npx', '--no-install', 'platform-e2e']);
});

test.each(workflows)(
  '%s: a check of pull requests also runs in a merge queue, with no credential',
  (file) => {
    const { on, jobs } = parse(read(file));
    expect('merge_group' in on).toBe('pull_request' in on);
    if (!('merge_group' in on)) return;
    for (const [id, job] of Object.entries<Job>(jobs)) {
      expect(runsAt('merge_group', job), id).toBe(runsAt('pull_request', job));
      if (runsAt('merge_group', job))
        expect(JSON.stringify(job), id).not.toMatch(/secrets\.|"write"|"environment"/);
    }
  },
);

// A concurrency group holds one waiting run, and a newer one cancels it.
test.each(workflows)('%s: no other run takes the place of a scheduled one that waits', (file) => {
  const { on, concurrency, jobs } = parse(read(file));
  if ('schedule' in on) expect(concurrency.group).toContain('${{ github.event_name }}');
  expect(Object.keys(jobs).filter((id) => jobs[id].concurrency)).toEqual([]);
});

test.each(workflows)('%s: a job that gets a credential names the environment that guards it', (file) => {
  const jobs = Object.entries<Job>(parse(read(file)).jobs);
  expect(jobs.filter(([, job]) => hasCredentials(job) && !job.environment).map(([id]) => id)).toEqual([]);
});

test("a rehearsed release asks for the one tag that the rehearsal's registry has", () => {
  const { env } = parse(read('.github/workflows/publish.yml'));
  const release = (E2E_REHEARSE: string) =>
    resolveValue(env.RELEASE, { vars: { E2E_REHEARSE }, inputs: { release: 'next' } });
  expect([release(''), release('1')]).toEqual(['next', 'latest']);
});
