import type { Place } from './documents.ts';
import type { Repo } from './repo.ts';
import type { Sources } from './sources.ts';
import type { Suite } from './suites.ts';

/** How a command was come to. */
export interface Route {
  /** The workflow step, or the script where no workflow leads here. */
  step: Place;
  /** Where the command itself is written. */
  at: Place;
  cwd: string;
  env: Record<string, string>;
  /** The scripts and actions on the way, by which a cycle ends. */
  through: string[];
  /** The name of the package script that holds the command. */
  script?: string;
  /** Why a failure here would fail nothing. */
  lenient?: string;
  /** Why it cannot be said that this runs. */
  doubt?: string;
  /** The workflow's path filter. */
  triggeredBy?: (file: string) => boolean;
}

/** Test files that a command runs, or may run if its route has a doubt. */
export interface Reach {
  route: Route;
  tests: string[];
}

/** What is met while following one workflow, or the scripts of the packages. */
export interface Trace {
  repo: Repo;
  sources: Sources;
  reaches: Reach[];
  suites: Suite[];
  commands: { route: Route; text: string }[];
  /** Scripts that were followed, so that none is followed twice in the same way. */
  seen: Set<string>;
  /** The shards that are gated so far, by their tests and their number. */
  shards: Map<string, Set<string>>;
}

export function newTrace(repo: Repo, sources: Sources): Trace {
  return { repo, sources, reaches: [], suites: [], commands: [], seen: new Set(), shards: new Map() };
}

export const lenient = (route: Route, why: string): Route => ({ ...route, lenient: route.lenient ?? why });
export const doubted = (route: Route, why: string): Route => ({ ...route, doubt: route.doubt ?? why });

/** The route into a script, or nothing if that would go round in a circle or repeat what is known. */
export function enter(trace: Trace, route: Route, id: string, args: readonly string[]): Route | undefined {
  const key = JSON.stringify([id, args, route.step, route.cwd, route.env, route.lenient, route.doubt]);
  // A script may well call itself once, with other arguments.
  if (trace.seen.has(key) || route.through.filter((other) => other === id).length > 1) return undefined;
  trace.seen.add(key);
  return { ...route, through: [...route.through, id] };
}
