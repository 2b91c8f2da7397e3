import { testId, testIdPrefix } from '../selectors.ts';

/** The first group is CSS, and the second may use Playwright's extensions. `{id}` is a run's or an approval's name. */
export const kradleSelectors = {
  board: testId('kanban-board'),
  cards: `${testIdPrefix('card-')}[data-card-column]`,

  errorPage: ':is(div, section, main):has(> h2:text-is("Something went wrong"))',
  inquiry: testId('inquiry-{id}'),
  approveInquiry: testId('inquiry-opt-{id}-approve'),
  runList: 'h2:text-is("Dispatch runs")',
  runRows: 'li:has(a[href*="/agents/runs/"]):has-text("Phase:")',
  inbox: 'h1:text-is("Approval inbox")',
  approveButton: 'role=button[name="Approve approval request {id}"]',
  detailPhase: '.cardTitle:has(h3:text-is("{id}")) .pill',
  detailNotFound: 'h3:text-is("Run {id} not found")',
  signIn: 'h1:has-text("Sign in")',
};

export type KradleSelectors = typeof kradleSelectors;
