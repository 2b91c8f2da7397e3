import { page } from './page.ts';
import { trouble } from './trouble.ts';
import { turns } from './turns.ts';

/** The suites for a platform that starts the agent itself. */
export function sessions(): void {
  turns();
  trouble();
  page();
}
