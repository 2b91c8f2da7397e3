import { testId, testIdPrefix } from '../selectors.ts';

const stream = testId('event-stream');
const steps = testIdPrefix('step-card-');

/** The first group is CSS, and a test id there ends in its element's key. The second may use Playwright's extensions. */
export const observerSelectors = {
  columns: testIdPrefix('kanban-column-cards-'),
  noRuns: testId('empty-state'),
  cards: testId('kanban-card'),
  // Step cards have status badges too, with other statuses.
  runStatus: `${testId('pipeline-view')} :is(${['pending', 'waiting', 'completed', 'failed'].map((status) => testId(`status-badge-${status}`)).join(', ')})`,
  outcome: testId('outcome-banner'),
  steps,
  events: `${stream} ${testIdPrefix('event-item-')}`,

  errorPage: `${testId('run-error-message')}, ${testId('kanban-board-error')}, div:has(> h2:text-is("Something went wrong"))`,
  cardLink: `${testId('kanban-card')}[data-run-id="{id}"] ${testId('kanban-card-link')}`,
  streamIsLive: `${testId('sse-status')}:has-text("Live")`,
  moreEvents: `${stream} button:has-text("remaining)")`,
  collapsedEvents: `${stream} button:only-child:has(> span:text-matches("^[0-9]+x$"))`,
  moreSteps: testId('show-all-tasks-btn'),
  approvalStep: `${steps}:has-text("Your approval is needed")`,
  breakpointQuestion: testId('breakpoint-question'),
  answerInput: testId('custom-answer-input'),
  approveButton: testId('approve-btn'),
};

export type ObserverSelectors = typeof observerSelectors;
