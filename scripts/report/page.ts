import { CHECKS } from '../../drivers/core/checks.ts';
import type { Evidence, StoredFailure, StoredStage } from '../../drivers/lane/evidence-schema.ts';
import { badge, code, facts, failureCard, h, toHref, Html, section, table, type Content } from './html.ts';
import { groupKnown, listRecordNotes } from './known.ts';
import { EVIDENCE_FILE, JUNIT_FILE } from './out-dir.ts';
import { STYLE } from './page-style.ts';
import { testAnchor, overview, pictureOfFailure, renderStory } from './page-timeline.ts';
import type { Story } from './timeline.ts';
import {
  diagnose,
  formatOldVersion,
  formatScope,
  formatStage,
  formatTitle,
  nameFailure,
  REHEARSAL,
} from './wording.ts';

/** A second line of defence: the page can run no script and load nothing. */
const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
const EXPECTED: Record<string, string | undefined> = CHECKS;

interface PageInput {
  evidence: Evidence;
  stories: readonly Story[];
  /** Playwright's HTML report, from the page's folder. */
  report?: string;
}

function findStory({ test }: Pick<StoredFailure, 'test'>, stories: readonly Story[]): number {
  return stories.findIndex(({ title, status }) => title === test && status !== 'passed');
}

function header({ evidence, report }: PageInput): Html {
  const { verdict, startedAt, rehearsal } = evidence;
  return h`<header>
    <h1>${badge(verdict)} ${formatTitle(evidence)}</h1>
    <p class="muted">${formatScope(evidence)} · ${startedAt.slice(0, 16).replace('T', ' ')} UTC</p>
    ${rehearsal && h`<p class="over">${REHEARSAL}</p>`}
    <nav class="links" aria-label="Files of this run">
      ${report && h`<a href="${toHref(report)}">Playwright's report</a>`}
      ${[EVIDENCE_FILE, JUNIT_FILE].map((file) => h`<a href="${toHref(file)}">${file}</a>`)}
    </nav>
  </header>`;
}

function causeSection(evidence: Evidence, stories: readonly Story[]): Content {
  const { causes, others } = diagnose(evidence);
  const cards = causes.map((cause) => {
    const index = findStory(cause, stories);
    const story = stories[index];
    return failureCard(
      cause,
      story && { link: `#${testAnchor(index)}`, picture: pictureOfFailure(story, cause.check) },
    );
  });
  const also = others.map(({ failure, text }) => h`<li>${code(nameFailure(failure))} ${text}</li>`);
  return (
    cards.length > 0 &&
    section('cause', evidence.verdict === 'blocked' ? 'What is missing' : 'First cause', [
      cards,
      also.length > 0 && h`<div class="muted also">Other failures:<ul>${also}</ul></div>`,
    ])
  );
}

function knownSection(evidence: Evidence, stories: readonly Story[]): Content {
  const link = (test: string): Html => {
    const index = findStory({ test }, stories);
    return h`<small>${index < 0 ? test : h`<a href="#${testAnchor(index)}">${test}</a>`}</small>`;
  };
  const rows = groupKnown(evidence.known).map(
    ({ defect: { check, failure, reason, owner, expires }, tests }) => [
      h`${code(check)} ${failure} ${tests.map(link)}`,
      /^https?:\/\/\S+$/.test(reason) ? h`<a href="${reason}" rel="noreferrer">${reason}</a>` : reason,
      h`${owner} <small>until ${expires}</small>`,
    ],
  );
  const notes = listRecordNotes(evidence).map((note) => h`<p class="over">${note}</p>`);
  return (
    rows.length + notes.length > 0 &&
    section('known', 'Known defects', [
      notes,
      rows.length > 0 &&
        h`<div class="defects">${table(['Failure and tests', 'Reason', 'Owner'], rows)}</div>`,
    ])
  );
}

function stageCard(stage: StoredStage): Html {
  const { status, time, checks, budget } = formatStage(stage);
  return h`<li class="${stage.name} ${stage.status}">
    <div class="head"><b>${stage.name}</b> <span>${time}</span></div>
    ${badge(stage.status, status)}
    <small>${checks}</small>
    ${stage.budget && h`<small class="${stage.budget.exceeded && 'over'}">${budget}</small>`}
  </li>`;
}

function chainSection(evidence: Evidence, stories: readonly Story[]): Html {
  return section('chain', 'Stages', [
    h`<ol class="stages">${evidence.stages.map(stageCard)}</ol>`,
    stories.length > 0 && overview(evidence, stories),
  ]);
}

function warningSection({ stages }: Evidence): Content {
  const items = stages.flatMap(({ name, warnings }) =>
    warnings.map((text) => h`<li>${code(name)} ${text}</li>`),
  );
  return items.length > 0 && section('warnings', 'Warnings', h`<ul class="warnings">${items}</ul>`);
}

function testSection({ evidence, report }: PageInput, stories: readonly Story[]): Content {
  const [cause] = diagnose(evidence).causes;
  const opened = cause?.test
    ? findStory(cause, stories)
    : stories.findIndex(({ housekeeping }) => !housekeeping);
  const items = stories.map((story, index) =>
    renderStory(story, {
      index,
      report,
      open: index === opened,
      failures: [...evidence.failures, ...(evidence.known ?? [])].filter(
        (one) => one.test === story.title && story.status !== 'passed',
      ),
    }),
  );
  return items.length > 0 && section('tests', 'Tests', items);
}

function findStage({ stages }: Evidence, name: StoredStage['name']): StoredStage | undefined {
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

function provenanceSection(evidence: Evidence): Content {
  const install = findStage(evidence, 'install');
  if (!install?.packages) return false;
  const { packages, mode, origin, cache, status, upgradeFrom } = install;
  const rows = packages.map(({ name, version, commit, dirty, digest, integrity }) => [
    code(name),
    version,
    h`${short(commit, 9) ?? '–'}${dirty && h` <small>with changes</small>`}`,
    short(digest, 19) ?? '–',
    short(integrity, 19) ?? '–',
  ]);
  return section('provenance', 'Installed packages', [
    facts([
      ['proof', badge(status)],
      ['form', mode],
      ['origin', code(origin?.url)],
      ['cache', cache],
      ['old version', upgradeFrom && h`${formatOldVersion(evidence)}, from ${code(upgradeFrom.source)}`],
    ]),
    h`<div class="scroll" role="group" aria-label="Packages" tabindex="0">
      ${table(['Package', 'Version', 'Commit', 'Files', 'Tarball'], rows)}
    </div>`,
  ]);
}

function teardownSection(evidence: Evidence): Content {
  const stage = findStage(evidence, 'teardown');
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

function runSection(evidence: Evidence): Html {
  const { versions, digests, host, ci, playwrightArgs, stages } = evidence;
  const dispatch = findStage(evidence, 'dispatch');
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

/** One file that needs no network and no script. */
export function renderPage(input: PageInput): string {
  const { evidence } = input;
  const stories = input.stories
    .filter(({ housekeeping, spans, status }) => !housekeeping || spans.length > 0 || status === 'failed')
    .sort((a, b) => a.at - b.at);
  return h`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${POLICY}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>${evidence.verdict}: ${formatTitle(evidence)}</title>
      <style>${new Html(STYLE)}</style>
    </head>
    <body>
      ${header(input)}
      <main>
        ${causeSection(evidence, stories)}
        ${chainSection(evidence, stories)}
        ${knownSection(evidence, stories)}
        ${warningSection(evidence)}
        ${testSection(input, stories)}
        ${provenanceSection(evidence)}
        ${teardownSection(evidence)}
        ${runSection(evidence)}
      </main>
    </body>
    </html>
  `.markup;
}
