import { CHECKS } from '../../../drivers/core/checks.ts';
import type { Evidence, StoredStage } from '../../../drivers/lane/evidence-schema.ts';
import { h, type Content, type Html } from './html.ts';
import { badge, code, facts, failureCard, section, table } from './parts.ts';

const EXPECTED: Record<string, string | undefined> = CHECKS;

function stageIn({ stages }: Evidence, name: StoredStage['name']): StoredStage | undefined {
  return stages.find((stage) => stage.name === name);
}

function checkTable(checks: StoredStage['checks']): Html {
  return table(
    ['Check', 'Status', 'Expects'],
    checks.map(({ id, status, runs, reason }) => [
      code(id),
      badge(status),
      h`${EXPECTED[id]} <small>${reason ? `(${reason})` : runs > 1 && `(${runs} runs)`}</small>`,
    ]),
  );
}

/** In full on hover, and in the evidence. */
function short(hash: string | null | undefined, length: number): Content {
  return hash && h`<code title="${hash}">${hash.length > length ? `${hash.slice(0, length)}…` : hash}</code>`;
}

export function provenanceSection(evidence: Evidence): Content {
  const install = stageIn(evidence, 'install');
  if (!install?.packages) return false;
  const { packages, mode, origin, cache, status } = install;
  const rows = packages.map(({ name, version, commit, dirty, digest, integrity }) => [
    code(name),
    version,
    h`${short(commit, 9) ?? '–'}${dirty && h` <small>with changes</small>`}`,
    short(digest, 19) ?? '–',
    short(integrity, 19) ?? '–',
  ]);
  return section('provenance', 'Provenance', [
    facts([
      ['proof', badge(status)],
      ['form', mode],
      ['origin', code(origin?.url)],
      ['cache', cache],
    ]),
    h`<div class="scroll" role="group" aria-label="Packages" tabindex="0">
      ${table(['Package', 'Version', 'Commit', 'Files', 'Tarball'], rows)}
    </div>`,
  ]);
}

export function teardownSection(evidence: Evidence): Content {
  const stage = stageIn(evidence, 'teardown');
  if (!stage || stage.status === 'not-applicable') return false;
  const found = evidence.failures.filter(({ check }) => check?.startsWith('teardown.'));
  const distinct = found.filter(
    ({ message }, index) => found.findIndex((one) => one.message === message) === index,
  );
  return section('teardown', 'Teardown', [
    checkTable(stage.checks),
    distinct.map((failure) => failureCard(failure)),
    facts([
      ['scanned for', stage.scannedFor?.join(', ')],
      ['blind spot', stage.blindSpot],
    ]),
  ]);
}

export function runSection(evidence: Evidence): Html {
  const { versions, digests, host, ci, playwrightArgs, stages } = evidence;
  const dispatch = stageIn(evidence, 'dispatch');
  return section('run', 'This run', [
    facts([
      ['agent', dispatch?.agent && `${dispatch.agent}, via ${dispatch.via ?? ''}`],
      ['arguments', code(playwrightArgs.join(' '))],
      ['workflow run', ci && `${ci.runId} (${ci.event})`],
      ['host', `${host.os} ${host.arch}, Node ${host.node}${versions?.npm ? `, npm ${versions.npm}` : ''}`],
      ['platform-e2e', versions?.platformE2e],
      ['Playwright', versions?.playwright],
      ['browser', versions?.browser],
      ['config', code(digests?.config)],
      ['packages', code(digests?.packages)],
    ]),
    h`<details class="log"><summary>Every check</summary>${checkTable(stages.flatMap(({ checks }) => checks))}</details>`,
  ]);
}
