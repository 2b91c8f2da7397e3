import type { Evidence, StoredStage } from '../../../drivers/lane/evidence-schema.ts';
import { duration } from '../../../drivers/core/text.ts';
import type { Story } from '../timeline.ts';
import { budgetOf, checksOf, hasRun, statusOf } from '../wording.ts';
import { Axis, chart } from './chart.ts';
import { h, type Content, type Html } from './html.ts';
import { badge, section } from './parts.ts';
import { anchorOf } from './story.ts';

function stageCard(stage: StoredStage): Html {
  return h`<li class="${stage.name} ${stage.status}">
    <div class="head"><b>${stage.name}</b> <span>${hasRun(stage) && duration(stage.durationMs)}</span></div>
    ${badge(stage.status, statusOf(stage))}
    <small>${checksOf(stage)}</small>
    ${stage.budget && h`<small class="${stage.budget.exceeded && 'over'}">${budgetOf(stage)}</small>`}
  </li>`;
}

function overview({ startedAt, durationMs }: Evidence, stories: readonly Story[]): Html {
  const axis = new Axis(Date.parse(startedAt), Date.parse(startedAt) + durationMs);
  const rows = stories.map((story, index): [Content, Content] => [
    h`${badge(story.status, '')}<a href="#${anchorOf(index)}" title="${story.title}">${story.title}</a>`,
    [
      h`<i class="whole" style="${axis.place(story.at, story.durationMs)}"></i>`,
      story.spans.map((span) => axis.bar(span)),
    ],
  ]);
  return chart(axis, rows, 'overview');
}

export function chainSection(evidence: Evidence, stories: readonly Story[]): Html {
  return section('chain', 'The chain', [
    h`<ol class="stages">${evidence.stages.map(stageCard)}</ol>`,
    stories.length > 0 && overview(evidence, stories),
  ]);
}
