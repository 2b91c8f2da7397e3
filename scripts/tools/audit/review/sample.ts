// `audit sample`: draws the tests to review, and writes a form for each.
import { mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { errorMessage, UsageError } from '../../../../drivers/core/errors.ts';
import { namesIn, sha256 } from '../../../../drivers/core/files.ts';
import { writeJson } from '../../../../drivers/core/json.ts';
import { fromDisk, treeMatcher, type FileTest } from '../repo/paths.ts';
import { findRoot, readRepo, type Repo } from '../repo/repo.ts';
import { findCandidates } from './candidates.ts';
import { readPopulation, type Population, type TestCase } from './population.ts';
import { sourceReader } from './source.ts';
import {
  findReviews,
  identify,
  isBlank,
  nameForm,
  readForm,
  renderForm,
  SAMPLE_FILE,
  type Drawn,
  type Sample,
} from './stored.ts';

export interface SampleFlags {
  seed: number;
  perArea: number;
  /** Pairs of a name and a glob. A name may have several. */
  area?: [string, string][];
  report?: string[];
  reviews?: string;
  json?: boolean;
}

export interface Drawing {
  folder: string;
  sample: Sample;
  /** Blank forms that were written, and forms with answers that were left as they are. */
  forms: { written: number; kept: number };
}

interface Area {
  name: string;
  globs?: string[];
  holds: FileTest;
}

function listAreas(repo: Repo, { cases, neverRan }: Population, flags: SampleFlags['area']): Area[] {
  const files = [...new Set([...cases, ...neverRan].map(({ file }) => file))];
  const named = new Map(flags ? [] : Object.entries(repo.settings.areas));
  for (const [name, glob] of flags ?? []) named.set(name, [...(named.get(name) ?? []), glob]);
  if (named.size === 0)
    return repo.packages
      .map((owner): Area => ({ name: owner.dir, holds: (file) => repo.owner(file) === owner }))
      .filter(({ holds }) => files.some(holds));
  return [...named].map(([name, globs]) => {
    const holds = treeMatcher(globs);
    if (files.some(holds)) return { name, globs, holds };
    throw new UsageError(
      `The area "${name}" holds no test: nothing that declares one matches ${globs.join(', ')}.`,
      "Globs start from the repository's root, and use forward slashes.",
    );
  });
}

/** Each case has its own lot, so the order of the files plays no part, and a new test displaces at most one other. */
function draw(cases: TestCase[], seed: number, size: number): TestCase[] {
  const compare = (a: string, b: string): number => Number(a > b) - Number(a < b);
  return cases
    .map((test) => ({ test, lot: sha256(`${seed} ${identify(test)}`) }))
    .sort((a, b) => compare(a.lot, b.lot))
    .slice(0, size)
    .map(({ test }) => test)
    .sort((a, b) => compare(a.file, b.file) || a.line - b.line);
}

/** Never changes or removes a form that holds an answer. */
async function store(folder: string, sample: Sample): Promise<Drawing['forms']> {
  const drawn = new Map(sample.areas.flatMap(({ tests }) => tests).map((test) => [test.form, test]));
  const present = (await namesIn(folder)).filter((name) => /-[0-9a-f]{10}\.yaml$/.test(name));
  // All are read before any is written, so that a malformed form leaves the folder as it was.
  const answered = new Set(
    present.filter((name) => {
      const form = readForm(folder, name);
      return form && !isBlank(form);
    }),
  );
  const blank = [...drawn.values()].filter(({ form }) => !answered.has(form));
  try {
    await mkdir(folder, { recursive: true });
    for (const name of present)
      if (!answered.has(name) && !drawn.has(name)) await rm(path.join(folder, name));
    for (const test of blank) await writeFile(path.join(folder, test.form), renderForm(test));
    await writeJson(path.join(folder, SAMPLE_FILE), sample);
  } catch (error) {
    throw new UsageError(
      `${folder} cannot be written: ${errorMessage(error)}.`,
      'Name another folder with --reviews.',
    );
  }
  return { written: blank.length, kept: drawn.size - blank.length };
}

export async function drawSample(dir: string, flags: SampleFlags): Promise<Drawing> {
  const { seed, perArea, report: reports = [] } = flags;
  const repo = await readRepo(await findRoot(dir));
  const population = readPopulation(repo, reports);
  const { cases, neverRan, unmatched, unparsed } = population;
  if (cases.length === 0) {
    const seen = unparsed.map(({ file, reason }) => `${file} does not parse: ${reason}`).join('\n');
    throw new UsageError(`${repo.root} declares no test, so there is nothing to draw.`, undefined, { seen });
  }
  const areas = listAreas(repo, population, flags.area);
  const findSource = sourceReader(repo.root);
  const describe = (test: TestCase): Drawn => {
    const { file, line, title, occurrence } = test;
    const found = findSource(test);
    if (typeof found === 'string')
      throw new UsageError(`${file} changed while it was read.`, 'Run the command again.');
    const [form, candidates] = [nameForm(test), findCandidates(found)];
    return { file, line, title, occurrence, case: test.case, sourceHash: found.sourceHash, form, candidates };
  };
  // The sample is meant to be committed, so it names no folder of this machine.
  const shorten = (file: string): string => {
    const inner = fromDisk(repo.root, path.resolve(file));
    return inner.startsWith('..') || path.isAbsolute(inner) ? path.win32.basename(file) : inner;
  };
  const sample: Sample = {
    schemaVersion: 1,
    seed,
    perArea,
    reports: reports.map(shorten),
    areas: areas.map(({ name, globs, holds }) => {
      const own = cases.filter(({ file }) => holds(file));
      return {
        name,
        globs,
        population: own.length,
        tests: draw(own, seed, perArea).map(describe),
        neverRan: neverRan
          .filter(({ file }) => holds(file))
          .map(({ file, line, title }) => ({ file, line, title })),
      };
    }),
    outsideAreas: cases.filter(({ file }) => !areas.some(({ holds }) => holds(file))).length,
    unmatched: unmatched.map((one) => ({
      ...one,
      report: shorten(one.report),
      file: one.file && path.win32.isAbsolute(one.file) ? shorten(one.file) : one.file,
    })),
    unparsed,
  };
  if (sample.outsideAreas === cases.length)
    throw new UsageError('No test of the named areas ran in the reports, so there is nothing to draw.');
  const folder = findReviews(dir, flags.reviews);
  return { folder, sample, forms: await store(folder, sample) };
}
