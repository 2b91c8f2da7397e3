// npm workspaces of three packages, in which the bin of a loads b, and b loads c. Nothing here says which ones work.
import { mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { SAVED_AS, tempDir, writeFiles } from '../../drivers/testing/files.ts';
import type { PackageSpec } from '../../drivers/testing/monorepo.ts';

const KEYS = ['a', 'b', 'c'] as const;
/** What the bin prints when the product works. */
export const ANSWER = KEYS.join('');

/** The package's own letter, and the sibling that it loads. */
type Form = (key: string, next: { key: string; name: string; version: string }) => PackageSpec;

const CLI = "console.log(require('../index.js'));\n";
const SHEBANG = '#!/usr/bin/env node\n';
const loads = (name: string) => ({ 'lib/next.js': `module.exports = require('${name}');\n` });

const madeBy =
  (script: string): Form =>
  (key) => ({
    scripts: { [script]: 'node lib/make.js' },
    contents: {
      'lib/value.js': "module.exports = require('./made.js');\n",
      'lib/make.js': `require('fs').writeFileSync('lib/made.js', "module.exports = '${key}';");\n`,
    },
  });

const ranged =
  (range: string): Form =>
  (_, { name }) => ({ dependencies: { [name]: range } });

/** Each aspect of a package has usual forms, which are mixed freely, and risky ones, of which a workspace gets one. */
const ASPECTS = {
  version: {
    usual: {
      plain: () => ({ version: '1.0.0' }),
      'a build number': () => ({ version: '1.0.0+build.7' }),
      'a leading v': () => ({ version: 'v1.2.3' }),
    },
    risky: {
      'two numbers': () => ({ version: '1.0' }),
      'a prerelease': () => ({ version: '1.1.0-rc.1' }),
      private: () => ({ version: '1.0.0', private: true }),
    },
  },
  files: {
    usual: {
      all: () => ({}),
      'a list': () => ({ files: ['lib', 'index.js'], contents: { 'notes.txt': '', 'README.md': '' } }),
      'globs, and a main outside them': () => ({
        main: 'index.js',
        files: ['lib/*.js', '!lib/*.test.js'],
        contents: { 'lib/a.test.js': '' },
      }),
      'exports, and an .npmignore': () => ({
        exports: { '.': { types: './absent.d.ts', require: './index.js' } },
        contents: { '.npmignore': '*.txt\n', '.gitignore': 'lib\n', 'notes.txt': '' },
      }),
      'a main without its extension': () => ({ main: 'index', contents: { 'lib/.DS_Store': '' } }),
    },
    risky: {
      'a list without lib': () => ({ files: ['index.js'] }),
      'a list without the implied main': () => ({ files: ['lib'] }),
      'a .gitignore of lib': () => ({ contents: { '.gitignore': 'lib\n' } }),
      'an .npmignore inside a listed folder': () => ({
        files: ['lib', 'index.js'],
        contents: { 'lib/.npmignore': 'value.js\n' },
      }),
      "the root's .gitignore of a file": () => ({ contents: { '../../.gitignore': 'value.js\n' } }),
      'exports that only import can use': () => ({ exports: { import: './index.js' } }),
      'a main in publishConfig': () => ({
        main: 'src/index.ts',
        publishConfig: { main: 'index.js' },
        files: ['lib'],
      }),
      'a main with ./ outside the list': () => ({ main: './index.js', files: ['lib'] }),
    },
  },
  setup: {
    usual: {
      none: () => ({}),
      'a script that is no text': () => ({ scripts: { test: null } }),
      postinstall: madeBy('postinstall'),
    },
    risky: {
      prepack: madeBy('prepack'),
      prepare: madeBy('prepare'),
      postpack: madeBy('postpack'),
      'a failing prepack': () => ({ scripts: { prepack: 'exit 1' } }),
      'a failing install': () => ({ scripts: { install: 'exit 1' } }),
      'another Node': () => ({ engines: { node: '<1' } }),
      'another OS': () => ({ os: ['aix'] }),
    },
  },
  dependency: {
    usual: {
      caret: ranged('^1.0.0'),
      empty: ranged(''),
      'a dist-tag': ranged('latest'),
      exact: (_, { name, version }) => ({ dependencies: { [name]: version } }),
      peer: (_, { name }) => ({ peerDependencies: { [name]: '1' } }),
      optional: (_, { name }) => ({ optionalDependencies: { [name]: '1' } }),
      alias: (_, { key, name }) => ({
        dependencies: { [`old-${key}`]: `npm:${name}@1` },
        contents: loads(`old-${key}`),
      }),
    },
    risky: {
      'another major': ranged('^2.0.0'),
      'workspace:': ranged('workspace:*'),
      'file:': (_, { key, name }) => ({ dependencies: { [name]: `file:../${key}` } }),
      'a list': (_, { name }) => ({ dependencies: [`${name}@1`] }),
      dev: (_, { name }) => ({ devDependencies: { [name]: '1' } }),
      'an optional peer': (_, { name }) => ({
        peerDependencies: { [name]: '1' },
        peerDependenciesMeta: { [name]: { optional: true } },
      }),
      'bundled from the root': (_, { name }) => ({
        dependencies: { [name]: '1' },
        bundledDependencies: [name],
      }),
    },
  },
  bin: {
    usual: {
      text: () => ({ bin: './bin/cli.js' }),
      named: () => ({ bin: { tool: 'bin/cli.js', 'in/folder': 'bin/cli.js' } }),
      CRLF: () => ({
        bin: 'bin/cli.js',
        contents: { 'bin/cli.js': (SHEBANG + CLI).replaceAll('\n', '\r\n') },
      }),
    },
    risky: {
      'a list': () => ({ bin: ['bin/cli.js'] }),
      'a folder': () => ({ directories: { bin: './bin' } }),
      'a backslash': () => ({ bin: { tool: 'bin\\cli.js' } }),
      'no such file': () => ({ bin: 'bin/tool.js' }),
      'no #! line': () => ({ bin: 'bin/cli.js', contents: { 'bin/cli.js': CLI } }),
    },
  },
} satisfies Record<string, Record<'usual' | 'risky', Record<string, Form>>>;

type Aspect = keyof typeof ASPECTS;
const HOLDERS: Record<Aspect, readonly string[]> = {
  version: KEYS,
  files: KEYS,
  setup: KEYS,
  dependency: ['a', 'b'],
  bin: ['a'],
};

export interface Plan {
  /** Begins each package's name, and is unique, so that one registry can hold all workspaces. */
  stem: string;
  sealed: boolean;
  savedAs: 'plain' | 'BOM and CRLF';
  /** The later of two for one aspect of one package counts. */
  choices: { key: string; aspect: Aspect; form: string }[];
}

/** One workspace for each risky form, and six that have none. */
export function generatePlans(seed: number): Plan[] {
  const aspects = Object.keys(ASPECTS) as Aspect[];
  const choose = (aspect: Aspect, keys: readonly string[], forms: string[]) =>
    fc.record({
      key: fc.constantFrom(...keys),
      aspect: fc.constant(aspect),
      form: fc.constantFrom(...forms),
    });
  const usual = aspects.flatMap((aspect) =>
    HOLDERS[aspect].map((key) => choose(aspect, [key], Object.keys(ASPECTS[aspect].usual))),
  );
  const risks = aspects.flatMap((aspect) =>
    Object.keys(ASPECTS[aspect].risky).map((form) => [choose(aspect, HOLDERS[aspect], [form])]),
  );
  const plans = [[], [], [], [], [], [], ...risks].map((risk, index) =>
    fc.record({
      stem: fc.constantFrom(`@w${index}/`, `w${index}-`),
      sealed: fc.boolean(),
      savedAs: fc.constantFrom('plain', 'BOM and CRLF'),
      choices: fc.tuple(...usual, ...risk),
    }),
  );
  return fc.sample(fc.tuple(...plans), { seed, numRuns: 1 }).flat();
}

/** With the links in node_modules that npm makes in a checkout. */
export function writeWorkspace({ stem, savedAs, choices }: Plan): string {
  const root = writeFiles(tempDir(), {
    'package.json': { private: true, workspaces: ['packages/*'], packageManager: 'npm@11.0.0' },
  });
  let next = { key: '', name: '', version: '' };
  for (const key of KEYS.toReversed()) {
    const chosen = new Map(choices.filter((one) => one.key === key).map((one) => [one.aspect, one.form]));
    const manifest = { name: stem + key, version: '' };
    const files = {
      'index.js': "module.exports = require('./lib/value.js') + require('./lib/next.js');\n",
      'lib/value.js': `module.exports = '${key}';\n`,
      ...(next.name ? loads(next.name) : { 'lib/next.js': "module.exports = '';\n" }),
      ...(key === 'a' && { 'bin/cli.js': SHEBANG + CLI }),
    };
    for (const [aspect, form] of chosen) {
      const forms: Record<string, Form> = { ...ASPECTS[aspect].usual, ...ASPECTS[aspect].risky };
      const { contents, ...fields } = forms[form]?.(key, next) ?? {};
      Object.assign(manifest, fields);
      Object.assign(files, contents);
    }
    const dir = writeFiles(path.join(root, 'packages', key), {
      ...files,
      'package.json': SAVED_AS[savedAs](JSON.stringify(manifest, null, 2)),
    });
    const link = path.join(root, 'node_modules', manifest.name);
    mkdirSync(path.dirname(link), { recursive: true });
    symlinkSync(dir, link, 'junction');
    next = { key, ...manifest };
  }
  return root;
}
