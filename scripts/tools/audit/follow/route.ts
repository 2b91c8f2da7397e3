// What is carried along from a workflow step down to a test runner, and what is recorded on the way.
import type { Position } from '../repo/documents.ts';
import { isWithin } from '../repo/paths.ts';
import type { Repo } from '../repo/repo.ts';
import type { Suite } from './suites.ts';

/** The way to one command, and the state in which it runs. */
export interface Route {
  repo: Repo;
  trace: Trace;
  /** The workflow step, or the script where no workflow leads here. */
  step: Position;
  /** Where the command itself is written. */
  at: Position;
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

/** Follows one program, given its arguments. */
export type Handler = (route: Route, args: string[]) => void;

/** Test files that a command runs, or may run if its route has a doubt. */
export interface Reach {
  route: Route;
  tests: string[];
}

/** What is met while following one workflow, or the scripts of the packages. */
export interface Trace {
  /** Follows a simple command. Shells and package managers call back through this, since commands nest. */
  run: Handler;
  reaches: Reach[];
  suites: Suite[];
  commands: { route: Route; text: string }[];
  /** Scripts that were followed, so that none is followed twice in the same way. */
  seen: Set<string>;
  /** The shards that are gated so far, by their tests and their number. */
  shards: Map<string, Set<string>>;
}

export const lenient = (route: Route, why: string): Route => ({ ...route, lenient: route.lenient ?? why });

/** Without a reason, the route stays as it is. */
export const doubted = (route: Route, why?: string): Route => ({ ...route, doubt: route.doubt ?? why });

export function reach(route: Route, tests: string[]): void {
  route.trace.reaches.push({ route, tests });
}

/** Records that the tests at or below `paths` may be run. */
export function mayRun(route: Route, why: string, paths: readonly string[]): void {
  const tests = route.repo.tests.filter((file) => paths.some((dir) => isWithin(dir, file)));
  reach(doubted(route, why), tests);
}

/** The route into a script, or nothing if that would go round in a circle or repeat what is known. */
export function enter(route: Route, id: string, args: readonly string[]): Route | undefined {
  const key = JSON.stringify([id, args, route.step, route.cwd, route.env, route.lenient, route.doubt]);
  // A script may well call itself once, with other arguments.
  if (route.trace.seen.has(key) || route.through.filter((other) => other === id).length > 1) return undefined;
  route.trace.seen.add(key);
  return { ...route, through: [...route.through, id] };
}
