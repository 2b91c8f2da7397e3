import { testId, testIdPrefix } from '../selectors.ts';

/** Provisional: these have met no real console-web. The first group is CSS; the second may use Playwright's extensions. */
export const consoleSelectors = {
  threads: testIdPrefix('thread-row-'),
  thread: testId('thread-row-{id}'),
  timeline: '[data-timeline-root]',
  rows: '[data-timeline-root] [data-timeline-row-id]',
  messages: '[data-timeline-root] [data-message-id]',

  errorPage: 'div:has(> h2:text-is("Something went wrong"))',
  approval: 'role=group[name=/^(Command|File read|File change) approval$/]',
  approvalDetail: '[data-approval-detail="complete"]',
  approveButton: 'role=button[name="Approve"]',
  stopButton: 'role=button[name="Stop generation"]',
};

export type ConsoleSelectors = typeof consoleSelectors;
