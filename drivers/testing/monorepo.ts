import { execaSync } from 'execa';
import { tempDir, writeFiles } from './files.ts';

/** A manifest, with the package's other files under `contents`. */
export type PackageSpec = Record<string, unknown> & { contents?: Record<string, unknown> };

export function packageFiles(name: string, { contents, ...manifest }: PackageSpec = {}) {
  return {
    'package.json': { name, version: '1.0.0', ...manifest },
    'index.js': `module.exports = ${JSON.stringify(name)};\n`,
    ...contents,
  };
}

/** An npm workspace of `@acme/<key>` packages in `packages/<key>`. */
export function monorepo(
  packages: Record<string, PackageSpec>,
  root: Record<string, unknown> = {},
  dir = tempDir(),
) {
  writeFiles(dir, { 'package.json': { private: true, workspaces: ['packages/*'] }, ...root });
  for (const [key, spec] of Object.entries(packages))
    writeFiles(`${dir}/packages/${key}`, packageFiles(`@acme/${key}`, spec));
  return dir;
}

/** Commits all that is in a folder, and returns the commit. */
export function commitAll(cwd: string) {
  const settings = [
    'user.name=Test',
    'user.email=test@example.invalid',
    'commit.gpgsign=false',
    'core.autocrlf=false',
  ];
  const git = (...args: string[]) =>
    execaSync('git', [...settings.flatMap((one) => ['-c', one]), ...args], { cwd }).stdout;
  git('init', '--quiet');
  git('add', '--all');
  git('commit', '--quiet', '--allow-empty', '--no-verify', '--message=Test');
  return git('rev-parse', 'HEAD');
}
