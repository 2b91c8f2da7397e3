// The summary page of a search: its findings, and the map of its crash points.
import path from 'node:path';
import { CRASHES, type Crash } from '../../../drivers/explore/case.ts';
import type { CrashCell, CrashRow } from '../../../drivers/explore/crash-map.ts';
import type { Finding } from '../../../drivers/explore/finding.ts';
import { badge, code, facts, h, Html, section, table, toHref, type Content } from '../../report/html.ts';
import { STYLE } from '../../report/page-style.ts';
import { describeCases, describeVerdict } from './print.ts';
import { describeLimits, FINDINGS_FOLDER, type ExploreResult, type ReportedFinding } from './result.ts';

const HEADINGS: Record<Crash, string> = {
  kill: 'Killed before it',
  tear: 'Killed half-way',
  full: 'Disk full',
  fail: 'I/O error',
};

function findingCard(finding: ReportedFinding, index: number, replay: (file: string) => string): Html {
  const link = (extension: string, text: string): Html =>
    h`<a href="${toHref(`${FINDINGS_FOLDER}/${path.parse(finding.repro).name}.${extension}`)}">${text}</a>`;
  return h`<div id="finding-${index + 1}" class="failure ${finding.known ? 'blocked' : 'failed'}"><div>
    <p class="message"><code>${index + 1} ${finding.invariant}${finding.known && ', known'}</code> ${finding.message}</p>
    ${facts([
      ['expected', finding.expected],
      ['seen', h`<pre>${finding.seen}</pre>`],
      ['note', describeLimits(finding)],
      [finding.commands ? 'process' : 'turns', h`<pre>${finding.source}</pre>`],
      [
        'commands',
        finding.commands &&
          h`<details><summary>Without platform-e2e</summary><pre class="copy">${finding.commands}</pre></details>`,
      ],
      ['replay', h`<pre class="copy">${replay(finding.repro)}</pre>`],
      [
        'files',
        h`<span class="links">${link('md', 'Bug report')}${finding.commands && link('sh', 'Script')}${link('json', 'Saved case')}</span>`,
      ],
    ])}
  </div></div>`;
}

function crashCell(cell: CrashCell | undefined, findings: readonly Finding[]): Content {
  if (!cell) return '';
  if (cell.tried === 0) return badge('not-run', 'not tried');
  if (cell.harmful === 0) return badge('passed', `${cell.tried} held`);
  const numbers = [...cell.findings].map((finding) => findings.indexOf(finding) + 1).sort((a, b) => a - b);
  return h`${badge('failed', `${cell.harmful} of ${cell.tried} harmful`)}${numbers.map((n) => h` <a href="#finding-${n}">#${n}</a>`)}`;
}

export interface PageInput {
  result: ExploreResult;
  /** In the order of `result.findings`. */
  findings: readonly Finding[];
  rows: readonly CrashRow[];
  replay: (file: string) => string;
}

export function renderExplorePage({ result, findings, rows, replay }: PageInput): string {
  const { verdict, platform, seed, warnings, failures, leftOut } = result;
  const map = table(
    ['Command', 'Change', 'File', ...CRASHES.map((crash) => HEADINGS[crash])],
    rows.map(({ verb, action, file, cells }) => [
      verb,
      action,
      code(file),
      ...CRASHES.map((crash) => crashCell(cells[crash], findings)),
    ]),
  );
  const without = Object.entries(leftOut).map(([name, reason]) => [code(name), reason]);
  return h`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>${verdict}: explore on ${platform}</title>
      <style>${new Html(STYLE)}</style>
    </head>
    <body>
      <header>
        <h1>${badge(verdict)}explore on ${platform}</h1>
        <p>${describeVerdict(result)}</p>
        <p class="muted">${describeCases(result)}${seed !== null && ` The seed is ${seed}.`}</p>
        ${[...failures.map(({ message }) => message), ...warnings].map((text) => h`<p class="over">${text}</p>`)}
      </header>
      <main>
        ${
          findings.length > 0 &&
          section(
            'findings',
            'Findings',
            result.findings.map((one, index) => findingCard(one, index, replay)),
          )
        }
        ${rows.length > 0 && section('crashes', 'Crash points', h`<div class="scroll" tabindex="0" role="group" aria-labelledby="crashes">${map}</div>`)}
        ${without.length > 0 && section('left-out', 'Constructs left out', table(['Construct', 'Reason'], without))}
      </main>
    </body>
    </html>
  `.markup;
}
