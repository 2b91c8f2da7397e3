// Most tests use a gated dispatch, which starts no agent and so costs the cluster nothing.
import { access } from './access.ts';
import { approvals } from './approvals.ts';
import { endings } from './endings.ts';
import { guards } from './guards.ts';
import { runs } from './runs.ts';

export function cluster(): void {
  runs();
  endings();
  approvals();
  guards();
  access();
}
