import { readFileSync } from 'node:fs';
import path from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect } from 'vitest';
import type { CheckId } from '../../../drivers/core/checks.ts';
import type { CheckResult } from '../../../drivers/core/tracer.ts';
import type { Findings } from '../../../drivers/lane/evidence.ts';
import type { LogEntry } from '../../../drivers/lane/log.ts';
import { loadConfig } from '../../../drivers/config/load.ts';
import { selectLane } from '../../../drivers/config/resolve.ts';
import type { Problem } from '../../../drivers/core/errors.ts';
import { ownFile } from '../../../drivers/core/own-files.ts';
import { tempDir } from '../../../drivers/testing/files.ts';
import { conclude, type Subject } from '../conclude.ts';
import { Terminal } from '../terminal.ts';

export const START = Date.now() - 60_000;

/** Means something in a page, in Markdown, in XML, on a terminal and to GitHub's runner. */
export const HOSTILE =
  '<img src=x onerror="alert(1)"> & "q" [a](b) ``` ]]> 100%0A\x1b[2J\x00\uffff ##[error]x\n::stop-commands::x\n  ::error::y\n# z';

export const broke = (message: string, more = {}): Problem => ({ kind: 'failed', message, ...more });

/** A test whose checks take a second each, one after the other. It fails when one does, or with `problem`. */
export function played(
  title: string,
  checks: (CheckId | (Partial<CheckResult> & { id: CheckId }))[],
  problem?: Problem,
): LogEntry[] {
  const test = { key: title, title, housekeeping: title === 'install' };
  const results = checks.map((check) => ({
    durationMs: 1000,
    ...(typeof check === 'string' ? { id: check, note: `${check} held` } : check),
  }));
  const failure = problem ?? results.find((result) => result.problem)?.problem;
  const durationMs = results.length * 1000;
  return [
    { type: 'begin', test, at: START },
    ...results.map((result, index): LogEntry => ({
      type: 'check',
      test,
      at: START + (index + 1) * 1000,
      result,
    })),
    {
      type: 'end',
      test,
      at: START + durationMs,
      status: failure ? 'failed' : 'passed',
      durationMs,
      problem: failure,
    },
  ];
}

export async function basis(settings: object = {}, secrets: NonNullable<Findings['basis']>['secrets'] = []) {
  const configFile = ownFile('fixtures/reference-platform/platform.config.json');
  const lane = 'product-mock';
  return {
    configFile,
    config: selectLane(await loadConfig(configFile, { lane, settings }), lane),
    secrets,
  };
}

export async function concluded(
  findings: Partial<Findings>,
  subject: Partial<Subject> = {},
  out = tempDir(),
) {
  const evidence = await conclude(
    {
      subject: {
        command: 'run',
        lane: 'product-mock',
        platform: 'toy',
        rehearsal: false,
        partial: false,
        playwrightArgs: [],
        ...subject,
      },
      checks: { 'install.refusal': 'it has no installer' },
      reproduce: (test) => `rerun ${test?.title ?? 'all'}`,
      out,
      started: new Date(START),
    },
    { entries: [], problems: [], ...findings },
  );
  return { evidence, out, read: (file: string) => readFileSync(path.join(out, file), 'utf8') };
}

export function screen({ isTTY = false, colours = false } = {}) {
  let text = '';
  const terminal = new Terminal({
    isTTY,
    columns: 40,
    hasColors: () => colours,
    write: (more) => (text += more),
  });
  return { terminal, text: () => text };
}

/** Against the published file, with another validator than the one that it is generated from. */
export function expectValidEvidence(evidence: unknown) {
  const validate = new Ajv2020().compile(
    JSON.parse(readFileSync(ownFile('schemas/evidence.schema.json'), 'utf8')),
  );
  expect(validate(evidence) ? [] : validate.errors).toEqual([]);
}
