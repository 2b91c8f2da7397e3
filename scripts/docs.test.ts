import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { runInNewContext } from 'node:vm';
import picomatch from 'picomatch';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { resolveConfig } from '../drivers/config/resolve.ts';
import { ownFile } from '../drivers/core/own-files.ts';

const pages = globSync(['*.md', 'docs/*.md', 'e2e-tests/*.md'], { cwd: ownFile() }).sort();
const manual = pages.filter((page) => page !== 'CONTRIBUTING.md');
const read = (file: string) => readFileSync(ownFile(file), 'utf8');
const unindented = (text: string) => text.replace(/^ +/gm, '');

/** A whole config, or some of its fields. */
function configIn(code: string) {
  const [, whole] = /^export default (?:definePlatform\()?(\{[^]*\})\)?;$/m.exec(code) ?? [];
  const fields: object = runInNewContext(`(${whole ?? `{ preset: 'fabric', ${code} }`})`);
  return { workspace: '.', ...fields };
}

function listAnchors(file: string) {
  return [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title = '']) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test.each(pages)('%s: each piece of code is from a tested file, or is a valid config', (page) => {
  for (const [, source, code = ''] of read(page).matchAll(
    /(?:<!-- from: (\S+) -->\s+)?^```[jt]s\n([^]*?)^```/gm,
  )) {
    if (source) expect(unindented(read(source))).toContain(unindented(code));
    else expect(() => resolveConfig(configIn(code), page), code).not.toThrow();
  }
});

test.each(pages)('%s: each link leads somewhere', (page) => {
  const broken = [...read(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)].filter(([, to, anchor]) => {
    const file = to ? path.join(path.dirname(page), to) : page;
    return !existsSync(ownFile(file)) || (anchor && !listAnchors(file).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test.each(manual)('%s: each link also works in the installed package', (page) => {
  const { files }: { files: string[] } = JSON.parse(read('package.json'));
  const matches = (file: string, glob: string) => picomatch([glob, `${glob}/**`], { dot: true })(file);
  const isShipped = (file: string) =>
    /^[^!]/.test(['README.md', ...files].findLast((glob) => matches(file, glob.replace(/^!/, ''))) ?? '');
  const linked = [...read(page).matchAll(/\]\((?!https:)([^)#]+)/g)].map(([, to = '']) =>
    path.posix.join(path.posix.dirname(page), to),
  );
  // A folder is there if a file of it is.
  const missing = linked.filter((file) => ![file, `${file}/any.js`].some(isShipped));
  expect(missing, 'The package does not hold these. Name the path in words, with no link').toEqual([]);
});

test('the README lists every page of the manual', () => {
  expect(
    pages.filter((page) => page.startsWith('docs/') && !read('README.md').includes(`(${page})`)),
  ).toEqual([]);
});

// The package is on no registry, so whatever npx would fetch under its name is a stranger's.
test('no page or advice lets npx fetch platform-e2e: write "npx --no-install platform-e2e"', () => {
  const files = [...pages, 'scripts/tools/init/advice.ts'];
  const fetching = /\b(npx|npm exec|pnpx|bunx|dlx) (?!--no-install )(-\S+ )*platform-e2e\b.*/g;
  expect(files.flatMap((file) => read(file).match(fetching) ?? [])).toEqual([]);
});
