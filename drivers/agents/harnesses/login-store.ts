import { tmpdir } from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { Blocked } from '../../core/errors.ts';
import { sha256 } from '../../core/files.ts';
import { redact } from '../../core/redact.ts';
import type { Argv } from '../../core/sandbox/child.ts';
import type { TempRoot } from '../../core/sandbox/temp-root.ts';
import { tail } from '../../core/text.ts';
import { requireStorable, type Credential } from './credentials.ts';
import { newestLogin, tryLock } from './login.ts';

const HOOK_MS = 120_000;
/** Long enough that a lane on a busy machine never looks dead. */
const STALE_MS = 60_000;

export interface HeldLogin extends Disposable {
  /** Hands the login to the user's command, if it has been refreshed since the last call. */
  store(): Promise<void>;
}

interface Storage {
  tempRoot: TempRoot;
  command?: Argv;
  cwd: string;
}

/** Keeps the other lanes of this machine from a login that rotates, and proves that it can be stored. */
export async function holdLogin(
  credential: Credential,
  { tempRoot, command, cwd }: Storage,
): Promise<HeldLogin> {
  requireStorable(credential, command);
  if (!credential.rotatesIn || !command)
    return { store: () => Promise.resolve(), [Symbol.dispose]: () => undefined };
  const { variable } = credential;
  const locks: (() => void)[] = [];
  const release = (): void => locks.splice(0).forEach((unlock) => unlock());
  let stored = '';

  const save = async (login: string, outcome: string): Promise<void> => {
    const unlock = tryLock(path.join(tmpdir(), `platform-e2e-login-${sha256(login).slice(0, 16)}`), STALE_MS);
    if (!unlock)
      throw new Blocked(
        `Another lane is using the login in ${variable}, and its refresh token works only once.`,
        'Give each lane a login of its own, or use an API key or a long-lived token.',
      );
    locks.push(unlock);
    const { failed, all, shortMessage } = await execa(command[0], command.slice(1), {
      cwd,
      input: login,
      env: { PLATFORM_E2E_LOGIN_VARIABLE: variable },
      all: true,
      reject: false,
      timeout: HOOK_MS,
    });
    if (failed)
      throw new Blocked(`agent.storeLogin failed, so ${outcome}.`, 'Correct that command.', {
        seen: tail(redact(`${shortMessage ?? ''}\n${all}`)),
      });
    stored = login;
  };

  // A command that does not work must show that while the login is still whole.
  await save(newestLogin(tempRoot, credential.value), `the login in ${variable} was not used`).catch(
    (error: unknown) => {
      release();
      throw error;
    },
  );
  return {
    async store() {
      const login = newestLogin(tempRoot, stored);
      if (login === stored) return;
      // For --rerun, whose second try has another temp root.
      process.env[variable] = login;
      await save(login, `the refreshed login is lost, and the one in ${variable} is spent`);
    },
    [Symbol.dispose]: release,
  };
}
