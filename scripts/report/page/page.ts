import type { Evidence, StoredFailure } from '../../../drivers/lane/evidence-schema.ts';
import { EVIDENCE_FILE, JUNIT_FILE } from '../out-dir.ts';
import type { Story } from '../timeline.ts';
import { diagnose, nameOf, REHEARSAL, scopeOf, titleOf } from '../wording.ts';
import { chainSection } from './chain.ts';
import { provenanceSection, runSection, teardownSection } from './findings.ts';
import { h, hrefOf, Html, type Content } from './html.ts';
import { badge, code, failureCard, section } from './parts.ts';
import { anchorOf, pictureOfFailure, storyOf } from './story.ts';
import { STYLE } from './style.ts';

/** A second line of defence: the page can run no script and load nothing. */
const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

export interface PageInput {
  evidence: Evidence;
  stories: readonly Story[];
  /** Playwright's HTML report, from the page's folder. */
  report?: string;
}

function storyIndexOf({ test }: StoredFailure, stories: readonly Story[]): number {
  return stories.findIndex(({ title, status }) => title === test && status !== 'passed');
}

function header({ evidence, report }: PageInput): Html {
  const { verdict, startedAt, rehearsal } = evidence;
  return h`<header>
    <h1>${badge(verdict)} ${titleOf(evidence)}</h1>
    <p class="muted">${scopeOf(evidence)} · ${startedAt.slice(0, 16).replace('T', ' ')} UTC</p>
    ${rehearsal && h`<p class="over">${REHEARSAL}</p>`}
    <nav class="links" aria-label="Files of this run">
      ${report && h`<a href="${hrefOf(report)}">Playwright's report</a>`}
      ${[EVIDENCE_FILE, JUNIT_FILE].map((file) => h`<a href="${hrefOf(file)}">${file}</a>`)}
    </nav>
  </header>`;
}

function causeSection(evidence: Evidence, stories: readonly Story[]): Content {
  const { causes, others } = diagnose(evidence);
  const cards = causes.map((cause) => {
    const index = storyIndexOf(cause, stories);
    const story = stories[index];
    return failureCard(
      cause,
      story && { link: `#${anchorOf(index)}`, picture: pictureOfFailure(story, cause.check) },
    );
  });
  const also = others.map(({ failure, text }) => h`<li>${code(nameOf(failure))} ${text}</li>`);
  return (
    cards.length > 0 &&
    section('cause', evidence.verdict === 'blocked' ? 'What is missing' : 'First cause', [
      cards,
      also.length > 0 && h`<div class="muted also">Also, perhaps as a result:<ul>${also}</ul></div>`,
    ])
  );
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
    ? storyIndexOf(cause, stories)
    : stories.findIndex(({ housekeeping }) => !housekeeping);
  const items = stories.map((story, index) =>
    storyOf(story, {
      index,
      report,
      open: index === opened,
      failures: evidence.failures.filter((one) => one.test === story.title && story.status !== 'passed'),
    }),
  );
  return items.length > 0 && section('tests', 'Tests', items);
}

/** One file that needs no network and no script. */
export function pageOf(input: PageInput): string {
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
      <title>${evidence.verdict}: ${titleOf(evidence)}</title>
      <style>${new Html(STYLE)}</style>
    </head>
    <body>
      ${header(input)}
      <main>
        ${causeSection(evidence, stories)}
        ${chainSection(evidence, stories)}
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
