import { appendFile, mkdir } from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import { Blocked, UsageError } from '../../../drivers/core/errors.ts';
import { readTextIfPresent } from '../../../drivers/core/json.ts';
import { tail } from '../../../drivers/core/text.ts';

const FILE_IN_BRANCH = 'ledger.jsonl';
const NO_SUCH_REF = 2;

export interface LedgerFlags {
  ledger?: string;
  branch?: string;
}

export interface LedgerStore {
  where: string;
  /** Empty when there is no ledger yet. */
  text: string;
  append(more: string): Promise<void>;
}

async function git(args: string[], input = '', tolerated = 0): Promise<string> {
  const identity = ['-c', 'user.name=platform-e2e', '-c', 'user.email=platform-e2e@example.invalid'];
  const { exitCode, stdout, stderr } = await execa('git', [...identity, ...args], {
    input,
    reject: false,
    stripFinalNewline: false,
    maxBuffer: 500_000_000,
  });
  if (exitCode === 0 || exitCode === tolerated) return stdout;
  throw new Blocked(
    `git ${args[0] ?? ''} failed on the ledger's branch: ${tail(stderr, 3)}`,
    'Check the remote "origin" and the rights to it, and run this again.',
  );
}

/** By plumbing, which leaves the checkout alone. The push is not forced, so it cannot lose what another run added. */
async function inBranch(branch: string): Promise<LedgerStore> {
  const ref = `refs/heads/${branch}`;
  const [parent = ''] = (await git(['ls-remote', '--exit-code', 'origin', ref], '', NO_SUCH_REF)).split('\t');
  if (parent) await git(['fetch', '--quiet', '--no-tags', 'origin', ref]);
  const files = parent
    ? (await git(['ls-tree', '--full-tree', '--name-only', parent])).trim()
    : FILE_IN_BRANCH;
  if (files !== FILE_IN_BRANCH)
    throw new UsageError(`--branch: ${branch} holds other files than ${FILE_IN_BRANCH}, so it is no ledger.`);
  const text = parent ? await git(['cat-file', 'blob', `${parent}:${FILE_IN_BRANCH}`]) : '';
  return {
    where: `${branch}:${FILE_IN_BRANCH}`,
    text,
    async append(more) {
      const blob = (await git(['hash-object', '-w', '--stdin'], text + more)).trim();
      const tree = (await git(['mktree'], `100644 blob ${blob}\t${FILE_IN_BRANCH}\n`)).trim();
      const commit = (
        await git(['commit-tree', tree, ...(parent ? ['-p', parent] : []), '-m', 'Add results'])
      ).trim();
      await git(['push', '--quiet', '--no-verify', 'origin', `${commit}:${ref}`]);
    },
  };
}

export async function openLedger({ ledger: file, branch }: LedgerFlags): Promise<LedgerStore> {
  if (branch) return inBranch(branch);
  if (!file) throw new UsageError('This gate needs the ledger.', 'Give --branch NAME or --ledger FILE.');
  return {
    where: file,
    text: (await readTextIfPresent(file)) ?? '',
    async append(more) {
      await mkdir(path.dirname(file), { recursive: true });
      await appendFile(file, more);
    },
  };
}
