// The cases in a runner's report: JUnit, Playwright's JSON, or the JSON that Vitest and Jest share.
import { parseXml, XmlElement } from '@rgrove/parse-xml';
import { z } from 'zod';
import { errorMessage, UsageError } from '../../../../drivers/core/errors.ts';
import { parseJson } from '../../../../drivers/core/json.ts';
import { readText } from '../repo/documents.ts';
import { CODE } from '../repo/repo.ts';

export interface ReportedCase {
  /** As the report has it: absolute, perhaps on another machine, or from a folder that it does not name. */
  file?: string;
  line?: number;
  /** With the titles of its suites. */
  title: string;
  /** False if it was skipped, or the run ended before it. */
  ran: boolean;
}

const FORMATS = "Give a JUnit file, or the output of Playwright's, Vitest's or Jest's JSON reporter.";

const vitestSchema = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      assertionResults: z.array(
        z.object({
          ancestorTitles: z.array(z.string()).default([]),
          title: z.string(),
          status: z.string(),
          location: z.object({ line: z.number() }).nullish(),
        }),
      ),
    }),
  ),
});

const suiteSchema = z.object({
  title: z.string(),
  specs: z
    .array(
      z.object({
        title: z.string(),
        file: z.string(),
        line: z.number().optional(),
        tests: z.array(z.object({ results: z.array(z.object({ status: z.string().optional() })) })),
      }),
    )
    .default([]),
  get suites() {
    return z.array(suiteSchema).optional();
  },
});
const playwrightSchema = z.object({
  config: z.object({ rootDir: z.string().optional() }).optional(),
  suites: z.array(suiteSchema),
});

function readVitest({ testResults }: z.infer<typeof vitestSchema>): ReportedCase[] {
  return testResults.flatMap(({ name, assertionResults }) =>
    assertionResults.map(({ ancestorTitles, title, status, location }) => ({
      file: name,
      line: location?.line,
      title: [...ancestorTitles.filter(Boolean), title].join(' > '),
      ran: status === 'passed' || status === 'failed',
    })),
  );
}

function readPlaywright({ config, suites }: z.infer<typeof playwrightSchema>): ReportedCase[] {
  const visit = (suite: z.infer<typeof suiteSchema>, titles: string[]): ReportedCase[] => [
    ...suite.specs.map(({ title, file, line, tests }) => ({
      file: config?.rootDir ? `${config.rootDir}/${file}` : file,
      line,
      title: [...titles, title].filter(Boolean).join(' > '),
      ran: tests.some(({ results }) =>
        results.some(({ status = '' }) => /^(passed|failed|timedOut)$/.test(status)),
      ),
    })),
    ...(suite.suites ?? []).flatMap((inner) => visit(inner, [...titles, inner.title])),
  ];
  // The outermost suites are the files.
  return suites.flatMap((suite) => visit(suite, []));
}

/** Runners put the file in different attributes, and node:test gives the titles of suites by nesting alone. */
function visitJunit(element: XmlElement, titles: string[], outerFile?: string): ReportedCase[] {
  const { name = '', classname, file: given, line } = element.attributes;
  const named = [classname, element.name === 'testsuite' ? name : undefined].find((one) =>
    CODE.test(one ?? ''),
  );
  const file = given ?? named ?? outerFile;
  const children = element.children.filter((child) => child instanceof XmlElement);
  if (element.name === 'testcase') {
    const ran = !children.some((child) => child.name === 'skipped');
    const title = [...(classname === 'test' ? titles : []), name].join(' > ');
    return [{ file, line: Number(line) || undefined, title, ran }];
  }
  const inner = element.name === 'testsuite' && !CODE.test(name) ? [...titles, name] : titles;
  return children.flatMap((child) => visitJunit(child, inner, file));
}

function readJunit(report: string, text: string): ReportedCase[] {
  let root: XmlElement | null;
  try {
    // XML forbids most control characters, yet runners copy coloured output into their reports.
    root = parseXml(text.replace(/[^\P{Cc}\t\r\n]/gu, '').trimStart()).root;
  } catch (error) {
    throw new UsageError(`${report}: not valid XML: ${errorMessage(error).split('\n')[0] ?? ''}.`, FORMATS);
  }
  if (!root || !/^testsuites?$/.test(root.name))
    throw new UsageError(`${report} is not a JUnit file.`, FORMATS);
  return visitJunit(root, []);
}

export function readReport(report: string): ReportedCase[] {
  const text = readText('.', report);
  if (text === undefined) throw new UsageError(`--report: ${report} is not a file.`);
  if (/^\s*</.test(text)) return readJunit(report, text);
  const parse = <T>(schema: z.ZodType<T>): T => {
    const parsed = parseJson(text, schema);
    if (!parsed.ok) throw new UsageError(`${report}: ${parsed.why}.`, FORMATS);
    return parsed.value;
  };
  const fields = parse(z.looseObject({}));
  if ('testResults' in fields) return readVitest(parse(vitestSchema));
  if ('suites' in fields) return readPlaywright(parse(playwrightSchema));
  throw new UsageError(`${report} is not a report of a test runner.`, FORMATS);
}
