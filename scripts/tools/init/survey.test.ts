import { expect, test } from 'vitest';
import { monorepo } from '../../../drivers/testing/monorepo.ts';
import { specSource } from './config.ts';
import { surveyRepo } from './survey.ts';
import { workflowFiles } from './workflows.ts';

test.each([
  [{}, ['@acme/a']],
  [{ main: 'lib.js' }, ['@acme/a', 'root']],
])('a root that is not private and has %j gives the entries %j', async (fields, entries) => {
  const root = { name: 'root', version: '1.0.0', workspaces: ['packages/*'], ...fields };
  expect((await surveyRepo(monorepo({ a: {} }, { 'package.json': root }))).entries).toEqual(entries);
});

test.each([
  [{}, ['loads']],
  [{ exports: { '.': { types: './a.d.ts', import: './src/a.ts' } } }, ['loads']],
  [{ bin: ['index.js'] }, ['starts']],
  [{ main: 'settings.json' }, ['are installed']],
  [{ exports: { './part': './index.js' } }, ['are installed']],
  [{ exports: { types: './index.d.ts' } }, ['are installed']],
])('the spec for a package with %j tests that it %s', async (a, tests) => {
  const survey = await surveyRepo(monorepo({ a }));
  const spec = specSource(false, survey.entries, survey);
  expect(spec.match(/(loads|starts|are installed)(?=[`'], )/g)).toEqual(tests);
});

test.each([
  [{}, 'npm install &&'],
  [{ 'package-lock.json': '{}' }, 'npm ci &&'],
])('with %j, the workflow runs %s', async (files, command) => {
  const survey = await surveyRepo(monorepo({ a: {} }, files));
  const written = workflowFiles(survey, 'platform.config.ts', { hasRuns: false, hasPrograms: false });
  expect(written[0]?.[1]).toContain(`run: ${command}`);
});
