// A login whose refresh token works once. The lane keeps the newest one in a file, and lends it to one turn at a time.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import lockfile from 'proper-lockfile';
import { hasCode } from '../../core/errors.ts';
import { conceal } from '../../core/redact.ts';
import type { TempRoot } from '../../core/sandbox/temp-root.ts';
import { noteSecret, secretsIn } from '../../core/secret.ts';
import { mapStrings } from '../../core/text.ts';

/** Too short to count as a secret. */
const WITHHELD = '(withheld)';

export interface Loan {
  tempRoot: TempRoot;
  variable: string;
  /** The login file in the harness's HOME. */
  file: string;
}

const read = (file: string): string => (existsSync(file) ? readFileSync(file, 'utf8').trim() : '');

function write(file: string, text: string): void {
  const draft = `${file}.${randomBytes(4).toString('hex')}`;
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(draft, text, { mode: 0o600 });
  renameSync(draft, file);
}

const newestFile = ({ root }: TempRoot): string => path.join(root, 'login.json');
/** What the harness's file held when it was last looked at. */
const seenFile = ({ file }: Loan): string => `${file}.seen`;

/** The first is the whole login, and the others are its tokens. */
const listSecrets = (login: string): string[] => secretsIn('', login).map(({ value }) => value);

/** The lane's newest login, which is `stored` until a turn has refreshed it. It is concealed from now on. */
export function newestLogin(tempRoot: TempRoot, stored: string): string {
  const login = read(newestFile(tempRoot)) || stored;
  conceal(listSecrets(login));
  return login;
}

/** Takes a lock until it is released or this process ends. It gives nothing when another has the lock. */
export function tryLock(file: string, stale?: number): (() => void) | undefined {
  try {
    return lockfile.lockSync(file, { realpath: false, stale, onCompromised: () => undefined });
  } catch (error) {
    if (hasCode(error, 'ELOCKED')) return undefined;
    throw error;
  }
}

/** Writes the harness's login file. While another turn has the login, this one gets it without the refresh token. */
export function lendLogin(loan: Loan, stored: string): (() => void) | undefined {
  const release = tryLock(newestFile(loan.tempRoot));
  const newest = newestLogin(loan.tempRoot, stored);
  const withhold = (text: string, key: string): string =>
    /^refresh(_?token)?$/i.test(key) ? WITHHELD : text;
  const login = release ? newest : JSON.stringify(mapStrings<unknown>(JSON.parse(newest), withhold));
  for (const file of [seenFile(loan), loan.file]) write(file, login);
  return release;
}

/** If the harness has refreshed its login, makes that the lane's newest, and a secret to the redaction and the scan. */
export function collectLogin(loan: Loan): void {
  const [login, seen] = [read(loan.file), read(seenFile(loan))];
  if (login === seen) return;
  // A file that is half written, or that was emptied after a refusal, has no new token.
  if (
    listSecrets(login)
      .slice(1)
      .every((token) => seen.includes(token))
  )
    return;
  for (const secret of secretsIn(loan.variable, login)) noteSecret(loan.tempRoot, secret);
  if (!seen.includes(WITHHELD)) write(newestFile(loan.tempRoot), login);
  write(seenFile(loan), login);
}
