import { execa } from 'execa';
import { z } from 'zod';
import { Blocked } from '../../../drivers/core/errors.ts';
import { parseJson } from '../../../drivers/core/json.ts';
import { tail } from '../../../drivers/core/text.ts';
import { day, TERM_MS } from './fields.ts';
import { WINDOW, type Proposal } from './quarantine.ts';

const TITLE = 'Quarantine proposal';

async function gh(args: string[], input = ''): Promise<string> {
  const { failed, stdout, stderr } = await execa('gh', args, { input, reject: false });
  if (failed)
    throw new Blocked(
      `gh ${args.slice(0, 2).join(' ')} failed: ${tail(stderr, 2) || 'it could not be started'}`,
      'Install the GitHub CLI, and set GH_TOKEN to a token that may write issues.',
    );
  return stdout;
}

function describeProposal({ laneId, passed, class: cause }: Proposal, now: number): string {
  const entry = {
    laneId,
    issue: 'the number of this issue',
    class: cause,
    enteredAt: day(now),
    expiresAt: day(now + TERM_MS),
    renewals: 0,
  };
  const advice = `${passed} of this lane's last ${WINDOW} scheduled runs passed at the first try. Mend it, or add this to the quarantine file:`;
  return [advice, '', '```json', JSON.stringify(entry, null, 2), '```', ''].join('\n');
}

/** One open issue for each lane. It only proposes: a person edits the quarantine file. */
export async function openProposals(proposals: readonly Proposal[], now: number): Promise<void> {
  if (proposals.length === 0) return;
  const search = `--search="${TITLE}" in:title`;
  const listed = await gh(['issue', 'list', '--state=open', search, '--limit=200', '--json=number,title']);
  const open = parseJson(listed, z.array(z.object({ number: z.number(), title: z.string() })));
  if (!open.ok)
    throw new Blocked(`The issues that gh lists cannot be read: ${open.why}.`, 'Update the GitHub CLI.');
  for (const proposal of proposals) {
    const title = `${TITLE}: ${proposal.laneId}`;
    const known = open.value.find((issue) => issue.title === title);
    const action = known ? ['edit', String(known.number)] : ['create', `--title=${title}`];
    await gh(['issue', ...action, '--body-file=-'], describeProposal(proposal, now));
  }
}
