import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { redact } from '../../core/redact.ts';
import { tempRootAt } from '../../core/sandbox/temp-root.ts';
import { tempDir } from '../../testing/files.ts';
import { holdLogin } from './login-store.ts';
import { collectLogin, lendLogin, newestLogin } from './login.ts';

const login = (name: string) =>
  JSON.stringify({
    tokens: { access_token: `access-token-of-${name}`, refresh_token: `refresh-token-of-${name}` },
  });

function lane() {
  const tempRoot = tempRootAt(tempDir());
  const lend = () => {
    const loan = { tempRoot, variable: 'LOGIN', file: path.join(tempDir(), '.own', 'auth.json') };
    const release = lendLogin(loan, login('old'));
    const rewrite = (text: string) => {
      writeFileSync(loan.file, text);
      collectLogin(loan);
    };
    return { release, rewrite, given: readFileSync(loan.file, 'utf8') };
  };
  return { tempRoot, lend };
}

test('the next turn gets the refreshed login, whose tokens are secrets', () => {
  const { tempRoot, lend } = lane();
  const first = lend();
  first.rewrite(login('new'));
  first.release?.();
  const second = lend();
  second.release?.();
  expect([first.given, second.given]).toEqual([login('old'), login('new')]);
  expect(redact('got refresh-token-of-new')).toBe('got ***');
  expect(readFileSync(tempRoot.secrets, 'utf8')).toContain('"value":"refresh-token-of-new"');
});

test('a turn beside another cannot spend the refresh token, nor replace the login', () => {
  const { tempRoot, lend } = lane();
  const [first, second] = [lend(), lend()];
  second.rewrite(second.given.replace('of-old', 'of-other'));
  first.release?.();
  expect(second.given).toMatch(/access-token-of-old.*\(withheld\)/);
  expect(newestLogin(tempRoot, login('old'))).toBe(login('old'));
});

test.each(['', '{}', login('cut').slice(0, 50), '{"tokens":{"access_token":"access-token-of-old"}}'])(
  'the file %j does not replace the login',
  (text) => {
    const { tempRoot, lend } = lane();
    const turn = lend();
    turn.rewrite(text);
    turn.release?.();
    expect(newestLogin(tempRoot, login('old'))).toBe(login('old'));
  },
);

function hold(name: string, script?: string, tempRoot = tempRootAt(tempDir())) {
  const variable = 'PLATFORM_E2E_TEST_LOGIN';
  onTestFinished(() => void Reflect.deleteProperty(process.env, variable));
  const value = login(`${name}-${process.pid}`);
  const credential = { kind: 'AUTH_JSON', variable, value, rotatesIn: 'auth.json', env: {}, files: {} };
  const command = script === undefined ? undefined : ([process.execPath, '-e', script] as const);
  return holdLogin(credential, { tempRoot, command, cwd: tempRoot.root });
}

test('the command gets the login before it is used, and again once it has changed', async () => {
  const { tempRoot, lend } = lane();
  const append = `fs.appendFileSync('stored', process.env.PLATFORM_E2E_LOGIN_VARIABLE + fs.readFileSync(0) + '\\n')`;
  using held = await hold('stored', append, tempRoot);
  await held.store();
  const turn = lend();
  turn.rewrite(login(`newer-${process.pid}`));
  turn.release?.();
  await held.store();
  expect(readFileSync(path.join(tempRoot.root, 'stored'), 'utf8')).toMatch(
    /^PLATFORM_E2E_TEST_LOGIN.*of-stored.*\nPLATFORM_E2E_TEST_LOGIN.*of-newer.*\n$/,
  );
});

test('a login is refused without a command, with one that fails, and while another lane has it', async () => {
  await expect(hold('one')).rejects.toThrow(/works once[^]*agent\.storeLogin/);
  const failing = hold('one', 'console.error(String(fs.readFileSync(0))); process.exit(4)');
  await expect(failing).rejects.toThrow(/was not used[^]*exit code 4/);
  await expect(failing).rejects.not.toThrow('token-of-one');
  using _first = await hold('one', '0');
  await expect(hold('one', '0')).rejects.toThrow('Another lane is using the login');
});
