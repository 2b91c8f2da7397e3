// An installed platform as `explore` sees it.
import path from 'node:path';
import { selectDriver } from '../config/driver.ts';
import { whyLacking } from '../config/needs.ts';
import type { LaneConfig } from '../config/schema.ts';
import { Blocked } from '../core/errors.ts';
import { Sandbox } from '../core/sandbox/sandbox.ts';
import type { TempRoot } from '../core/sandbox/temp-root.ts';
import type { Tracer } from '../core/tracer.ts';
import type { Subject } from '../explore/subject.ts';
import type { Installation } from '../install/installation.ts';
import { CONSTRUCTS, type Construct, type ProgramSupport } from '../platforms/program.ts';
import { Target } from './chain/target.ts';

export function requirePrograms(config: LaneConfig): ProgramSupport {
  const { programs } = selectDriver(config);
  const why = config.kind === 'cluster' ? 'a cluster lane installs nothing' : whyLacking(config, 'runs');
  if (programs && !why) return programs;
  throw new Blocked(
    `explore is not applicable to ${config.name}: ${why ?? 'its driver cannot render programs'}.`,
    'Give the driver "steps" and "programs"; docs/explore.md shows how.',
  );
}

/** The constructs that are not generated, each with its reason. */
export function listLeftOut(config: LaneConfig): Partial<Record<Construct, string>> {
  const { constructs } = requirePrograms(config);
  const approvals = whyLacking(config, 'approvals');
  const needs: Partial<Record<Construct, string>> = {
    approval: approvals,
    unattended: approvals,
    refusal: approvals ?? whyLacking(config, 'rejections'),
  };
  const explain = (name: Construct): string | undefined =>
    config.explore.without[name] ?? (constructs.includes(name) ? needs[name] : 'the driver does not have it');
  return Object.fromEntries(CONSTRUCTS.flatMap((name) => (explain(name) ? [[name, explain(name)]] : [])));
}

export function listUsableConstructs(config: LaneConfig): Construct[] {
  const leftOut = listLeftOut(config);
  return CONSTRUCTS.filter((name) => !leftOut[name]);
}

export function openSubject(
  { config, tempRoot }: { config: LaneConfig; tempRoot: TempRoot },
  installation: Installation,
  tracer?: Tracer,
): Subject {
  const programs = requirePrograms(config);
  // From Node 22 on, this spares each of the many starts most of its compiling.
  const env = { NODE_COMPILE_CACHE: path.join(tempRoot.root, 'compiled'), ...config.env };
  return {
    constructs: listUsableConstructs(config),
    render: (program) => programs.render(program),
    commandMs: config.timeouts.commandMs,
    recoveryMs: config.explore.recoveryMs,
    createSandbox: () => Sandbox.create(tempRoot, { prefix: installation.prefix, env, tracer }),
    start: (sandbox) => new Target({ config, installation, sandbox }),
  };
}
