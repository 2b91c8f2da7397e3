const testId = (id: string): string => `[data-testid="${id}"]`;
const testIdPrefix = (prefix: string): string => `[data-testid^="${prefix}"]`;

/** CSS selectors of the observer dashboard. Those that end in `s` match many; their test id ends in a key. */
export const observerSelectors = {
  streamStatus: testId('sse-status'),
  pageError: testId('run-error-message'),
  columns: testIdPrefix('kanban-column-cards-'),
  cards: testId('kanban-card'),
  cardLink: testId('kanban-card-link'),
  // Step cards have status badges too, with other statuses.
  runStatus: `${testId('pipeline-view')} :is(${['pending', 'waiting', 'completed', 'failed'].map((status) => testId(`status-badge-${status}`)).join(', ')})`,
  outcome: testId('outcome-banner'),
  steps: testIdPrefix('step-card-'),
  events: `${testId('event-stream')} ${testIdPrefix('event-item-')}`,
  breakpointQuestion: testId('breakpoint-question'),
  answerInput: testId('custom-answer-input'),
  approveButton: testId('approve-btn'),
  approvalResult: testId('approval-result'),
};
