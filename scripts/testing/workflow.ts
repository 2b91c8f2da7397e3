import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { parse } from 'yaml';
import { ownFile } from '../../drivers/core/own-files.ts';

export interface Step {
  name?: string;
  id?: string;
  if?: string;
  run?: string;
  uses?: string;
  env?: Record<string, string>;
}

export const workflow = (name: string) =>
  parse(readFileSync(ownFile(`.github/workflows/${name}.yml`), 'utf8'));

/** Goes through a job's steps as a runner would, and runs the `run` ones. It throws on what it does not understand. */
export async function walk(
  file: string,
  job: string,
  { cwd, env, context }: { cwd: string; env: object; context: Record<string, string> },
) {
  const { env: shared, jobs } = workflow(file);
  const values: Record<string, string | undefined> = {
    'github.token': 'dummy-job-token',
    'vars.E2E_REHEARSE': '',
    ...context,
  };
  const lookUp = (name: string) => {
    if (values[name] === undefined) throw new Error(`No value for ${name}`);
    return values[name];
  };
  const holds = (term: string) => {
    const [, name = term, operator, text] = /^(\S+) ([!=])= '(.*)'$/.exec(term) ?? [];
    return term === 'always()' || (lookUp(name) === text) === (operator === '=');
  };
  const outcomes: Record<string, string> = {};
  let log = '';
  for (const step of jobs[job].steps as Step[]) {
    const terms = step.if?.split(' && ') ?? [];
    const runs =
      terms.every(holds) && (terms.includes('always()') || !Object.values(outcomes).includes('failure'));
    const own = Object.entries<string>({ ...shared, ...step.env }).map(([name, text]) => [
      name,
      text.replace(/\$\{\{ (.+?) \}\}/g, (_, name: string) => lookUp(name)),
    ]);
    const result =
      runs && step.run
        ? await execa('bash', ['-eo', 'pipefail', '-c', step.run], {
            cwd,
            env: { ...env, ...Object.fromEntries(own) },
            reject: false,
            all: true,
          })
        : undefined;
    log += result?.all ?? '';
    const outcome = !runs ? 'skipped' : result?.failed ? 'failure' : 'success';
    values[`steps.${step.id}.outcome`] = outcome;
    if (step.run ?? step.uses?.includes('upload')) outcomes[step.name ?? 'upload'] = outcome;
  }
  return { outcomes, log };
}
