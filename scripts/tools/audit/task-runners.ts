// Lerna, Turborepo and Nx, as far as they run package scripts.
import { posix } from 'node:path';
import type { Handler } from './commands.ts';
import { oneOf, readFlags } from './flags.ts';
import { mayRun, TESTING } from './opaque.ts';
import { across, byNames, filtered, runScript } from './package-managers.ts';
import { isUnknown, isWithin } from './paths.ts';
import type { Package } from './repo.ts';
import { runShell } from './shell.ts';
import { exported, field } from './static-value.ts';

const lerna: Handler = (trace, route, args) => {
  const flags = readFlags(args, oneOf('scope ignore concurrency'));
  const [verb, script = ''] = flags.words;
  const select = (): Package[] => byNames(trace.repo, flags.all('scope'), flags.all('ignore'));
  across(trace, route, flags.all('scope'), select, (inner, owner) => {
    if (verb === 'run') runScript(trace, inner, owner, script, flags.rest);
    if (verb === 'exec')
      runShell(trace, { ...inner, cwd: owner.dir }, [...flags.words.slice(1), ...flags.rest].join(' '));
  });
};

const turbo: Handler = (trace, route, args) => {
  const flags = readFlags(args, oneOf('F filter concurrency cache-dir'));
  if (flags.has('dry', 'dry-run')) return;
  const filters = flags.all('F', 'filter');
  const config = exported(trace.sources, 'turbo.json');
  const tasks = new Set(flags.words);
  for (const task of tasks) {
    const needed = field(config, 'tasks', task, 'dependsOn') ?? field(config, 'pipeline', task, 'dependsOn');
    for (const other of [needed].flat())
      if (typeof other === 'string' && !other.startsWith('^')) tasks.add(other);
  }
  across(
    trace,
    route,
    filters,
    () => filtered(trace.repo, '.', filters),
    (inner, owner) => {
      for (const task of tasks) {
        const [script = '', only = owner.name] = task.split('#').reverse();
        if (only === owner.name) runScript(trace, inner, owner, script, flags.rest);
      }
    },
  );
};

const nx: Handler = (trace, route, args) => {
  const flags = readFlags(args, oneOf('p projects exclude base head c configuration'));
  const list = (values: string[]): string[] => values.flatMap((value) => value.split(',')).filter(Boolean);
  const [verb = '', ...words] = flags.words;
  const many = verb === 'run-many' || verb === 'affected';
  const [project = '', ...target] = verb === 'run' ? (words[0] ?? '').split(':') : [words[0], verb];
  const targets = many ? list([...flags.all('t', 'target', 'targets'), ...words]) : [target.join(':')];
  const named = many ? list(flags.all('p', 'projects')) : [project];
  // A project goes by its package's name or by its folder's.
  const spellings = (names: string[]): string[] => names.flatMap((name) => [name, `**/${name}`]);
  const wanted = spellings(many && named.length > 0 ? [...named, ...words] : named);
  const select = (): Package[] => byNames(trace.repo, wanted, spellings(list(flags.all('exclude'))));
  across(trace, route, named, select, (inner, owner) => {
    for (const name of targets) {
      if (Object.hasOwn(owner.manifest.scripts, name) || isUnknown(name))
        runScript(trace, inner, owner, name, flags.rest);
      else if (TESTING.test(name))
        mayRun(trace, inner, `nx's target "${name}" is no package script`, [owner.dir]);
    }
  });
  // Projects with no package.json of their own.
  const loose = [...trace.repo.files]
    .filter((file) => file.endsWith('/project.json'))
    .map((file) => posix.dirname(file));
  const dirs = loose.filter((dir) => !trace.repo.packages.some((owner) => isWithin(dir, owner.dir)));
  if (targets.some((name) => TESTING.test(name))) mayRun(trace, route, "nx's project.json is not read", dirs);
};

export const TASK_RUNNERS: Record<string, Handler> = { lerna, turbo, nx };
