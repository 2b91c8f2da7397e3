// The one interface between the framework and a platform. Suites and matchers see nothing else of it.
import type { TurnReport } from '../agents/acp/prompt.ts';
import type { ScriptStep } from '../agents/harnesses/script.ts';
import type { Argv } from '../core/sandbox/child.ts';
import type { Sandbox } from '../core/sandbox/sandbox.ts';
import type { Awaitable } from '../core/user-code.ts';
import type { Cli } from './cli.ts';
import type { ProgramSupport } from './program.ts';
import type { RunRecord, RunState, Task } from './record.ts';

/** The members of `Platform` that a driver may have, and "rejections" for `approvals.reject`. */
export const CAPABILITIES = [
  'steps',
  'turns',
  'approvals',
  'rejections',
  'status',
  'guards',
  'replay',
  'discovery',
  'corruptions',
  'crashes',
  'restart',
  'oneShot',
  'web',
  'completion',
  'tenants',
] as const satisfies (keyof Platform | 'rejections')[];

/**
 * The name of something that a platform can do, such as `steps` or `approvals`. A test that needs it is left out where
 * the driver lacks it.
 */
export type Capability = (typeof CAPABILITIES)[number];

/** The stock processes that a config's `orchestrator.commands` must be able to run. */
export const BASIC_PROCESSES = ['echo', 'one-task', 'approval', 'fan-out'] as const;

/** The processes that the standard suites run. */
export const STOCK_PROCESSES = [
  ...BASIC_PROCESSES,
  'branches',
  'loop',
  'retry',
  'relay',
  'reviews',
  'gated',
  'crash',
  'constant',
] as const;

type StockProcess = (typeof STOCK_PROCESSES)[number];

/** Teaches the framework one platform. */
export interface PlatformDriver {
  /**
   * The capabilities that `start` will return. They are declared here because tests are chosen before anything is
   * installed.
   */
  capabilities: readonly Capability[];
  /** Why a capability is missing, for the report. */
  lacks?: Partial<Record<Capability, string>>;
  /** The stock processes that `create` can run. A standard suite that needs another is not applicable. */
  processes?: readonly StockProcess[];
  /** Globs of the file names, such as a lock's, that no command may leave in a run's folder under `layout.runsDir`. */
  transient?: readonly string[];
  /** Lets `explore` run generated programs. It needs `steps` too. */
  programs?: ProgramSupport;
  /** Called once for each test that uses the platform, and once for each copy of a run. It may start servers. */
  start(context: DriverContext): Awaitable<Platform>;
}

/** What a driver works with. In a replay, the folders are copies. */
export interface DriverContext {
  /** The working folder of the platform's commands. */
  project: string;
  /** The HOME of those commands. */
  home: string;
  /** Runs the installed bins. */
  cli: Cli;
  /** The same, for a command that lasts as long as the agent's turn. */
  turnCli: Cli;
  /** The config's limits, in milliseconds, for the waits of the driver itself. */
  timeouts: { commandMs: number; serviceStartMs: number };
  /** Writes a value to a JSON file outside the project, and gives its path. */
  jsonFile: (value: unknown) => Promise<string>;
  /** Starts a server from an installed package, and gives its URL once it answers. It is stopped when the test ends. */
  serve: (name: string, server: ServerPlan) => Promise<string>;
  /** Ends the server of this name with all that it started, and starts it again on the same port. */
  restartServer: (name: string, how?: Stop) => Promise<void>;
  /** The agent, for a platform with `turns`. It is in place from this call until the test ends. */
  agent: () => Promise<AgentCommand>;
  /** @internal */
  sandbox: Sandbox;
}

/** A server to start. `{port}`, `{project}` and `{package}` are filled in, in its command and its environment. */
export interface ServerPlan {
  /** The installed package that holds the server. */
  package: string;
  /** A bin, or `node`, and its arguments. */
  command: [bin: string, ...args: string[]];
  /** Environment variables for the server. */
  env?: Record<string, string>;
  /** Asked until it says yes. By default the server is ready once it answers on its port. */
  ready?: (url: string) => Awaitable<boolean>;
}

/** A server is stopped with SIGTERM, or killed with SIGKILL. */
export type Stop = 'stop' | 'kill';

/** How to start the lane's agent, which speaks ACP on stdin and stdout. */
export interface AgentCommand {
  /** An executable that needs no arguments. */
  path: string;
  /** The same agent as a program and its arguments. */
  argv: Argv;
  /** True for a real harness, and false for the mock agent. */
  real?: boolean;
  /** @internal It is the harness's own program, which speaks no ACP. A launcher shares `env` with it. */
  native?: { id: string; bin: string; env: Record<string, string> };
}

/** @internal What a platform installs into a harness, so that the harness drives a run. */
export interface HarnessPlugin {
  install(agent: AgentCommand): Promise<void>;
  /** They create a run of the process in `entry`, end the turn at its one task, post `result`, and finish the run. */
  listSteps(entry: string, result: unknown): Promise<ScriptStep[]>;
  launch(request: Pick<Dispatch, 'agent' | 'cli'> & { prompt: string }): Promise<TurnReport>;
  listRuns(): Promise<RunLocation[]>;
  /** Each time that the stop hook was asked, and whether the run had completed by then. */
  listStops(record: RunRecord): { at: number; blocked: boolean; completed: boolean }[];
}

/** What a test asks `create` for. */
export interface Scenario {
  /** The name of the process, as the test gave it. */
  process: string;
  /** The function of that module to run, if it is not `process`. */
  exportName?: string;
  /** The run's inputs. */
  inputs: unknown;
  /** For a platform that runs JavaScript processes: copies that module into the project, and gives its path. */
  entry: () => Promise<string>;
  /** The id that the run must get. Only a driver with the construct "named-run" is given one. */
  id?: string;
  /** The run must ask for no approval. Only a driver with the construct "unattended" is given this. */
  unattended?: boolean;
}

/** Identifies a run. */
export interface RunLocation {
  /** The platform's id of the run. */
  id: string;
  /** The file or folder in which the platform keeps the run. Without one, it is the project. */
  dir: string;
}

export interface Created {
  id: string;
  /** The file or folder in which the platform keeps the run, which must exist. It may be anywhere, and shared. */
  dir?: string;
  /** The approval that the run needs before it starts, if any. */
  approval?: string;
}

/** Where a run stands after an iteration. */
export interface Progress {
  /** Whether the run waits or has ended, and how. */
  status: Exclude<RunState, 'created'>;
  /** What a waiting run waits on. */
  tasks: Task[];
}

/** The result of a task: `{ status: 'ok', value }`, or `{ status: 'error', error: { name, message } }`. */
export type TaskResult =
  | {
      /** Whether the task succeeded. */
      status: 'ok';
      value: unknown;
    }
  | { status: 'error'; error: { name: string; message: string } };

/** What a driver's `steps.dispatch` is given. */
export interface Dispatch {
  /** The run that waits on the task. */
  run: RunLocation;
  /** The task for which the platform should run the agent. */
  task: Task & { prompt: string };
  /** The agent to run. */
  agent: AgentCommand;
  /** Runs the installed bins with the time limit of an agent's turn. The context's `cli` has a shorter limit. */
  cli: Cli;
}

/** Of an agent that the platform runs by itself. */
export type AgentState = 'none' | 'active' | 'stopped';

/**
 * What a driver's `start` returns for one test. `create` and `record` are required, and most other members are
 * capabilities.
 */
export interface Platform extends Partial<AsyncDisposable> {
  /** Sets up what a run needs, and gives the scenario for `create`. */
  prepare?(scenario: Scenario): Awaitable<Scenario>;
  /** Creates a run, and gives its id and where it is kept. */
  create(scenario: Scenario): Awaitable<Created>;
  /** Stores a copy of a run that was just created, under this id. It makes many runs quicker than `create` does. */
  duplicate?(run: RunLocation, id: string): Awaitable<unknown>;
  /** Gives the `dir` of a run that a test adopts. */
  locate?(id: string): string;
  /** Reads the run from the platform's own durable store. */
  record(run: RunLocation): Awaitable<RunRecord>;

  /** For a platform whose caller drives the run: `iterate`, `pending`, `post`, and optionally `dispatch`. */
  steps?: {
    /** Lets the run go on to its next tasks, or to its end. */
    iterate(run: RunLocation): Awaitable<Progress>;
    /** What the run waits on. It must not move the run. */
    pending(run: RunLocation): Awaitable<Task[]>;
    post(run: RunLocation, taskId: string, result: TaskResult): Awaitable<unknown>;
    /**
     * Has the platform run the agent for one task. It returns the platform's report, which the framework then
     * posts, or nothing if the platform records the result itself. Without it, the framework runs the agent.
     */
    dispatch?(request: Dispatch): Awaitable<TurnReport | undefined> | Awaitable<void>;
  };
  /** The platform starts the agent, and a person talks to it. A run is then a session, with an agent task for each turn. */
  turns?: {
    /** For a platform whose sessions come up some time after `create`. */
    isReady?(run: RunLocation): Awaitable<boolean>;
    /**
     * It returns what the platform says of the turn when that has ended, or nothing as soon as the platform has taken
     * the prompt. A platform without `approvals` answers the agent's requests for a permission as `allow` says.
     */
    prompt(
      run: RunLocation,
      text: string,
      options: { allow?: boolean },
    ): Awaitable<TurnReport | undefined> | Awaitable<void>;
    cancel?(run: RunLocation): Awaitable<unknown>;
    close?(run: RunLocation): Awaitable<unknown>;
  };
  /** Decides an approval by command: `approve`, and optionally `reject`. */
  approvals?: {
    /** It is given a comment only where there is a `reject` too. */
    approve(run: RunLocation, taskId: string, comment?: string): Awaitable<unknown>;
    reject?(run: RunLocation, taskId: string, comment?: string): Awaitable<unknown>;
  };
  /** The run's state as the platform's own command reports it. */
  status?(run: RunLocation): Awaitable<string>;
  /**
   * Says that the driver throws a `Refusal` when the platform says no, as `cli.text` and `cli.json` do. The members are
   * wrong commands of this platform's own, by their descriptions. Each is given a copy of a run that waits on the task.
   */
  guards?: Record<string, (run: RunLocation, taskId: string) => Awaitable<unknown>>;
  /** Its `rewind` removes the ending from a copy of a run, so that the platform has to work it out again. */
  replay?: {
    /** Takes the ending, and any cache, from a run. It is called only on a copy. */
    rewind(run: RunLocation): Awaitable<unknown>;
  };
  /** Its `events` has the platform find a run by its id alone. */
  discovery?: {
    /** Finds a run by its id alone, through the platform's own command. */
    events(id: string): Awaitable<{ seq: number; type: string }[]>;
  };
  /** Damages copies of a run, to see whether the platform notices. */
  corruptions?: {
    kinds: readonly string[];
    /** The kinds that the platform's own format can reveal, so that it must refuse to iterate such a run. */
    detectable: readonly string[];
    commands: readonly string[];
    /** Returns what it did, in words. */
    apply(run: RunLocation, kind: string): Awaitable<string>;
    accepts(run: RunLocation, command: string): Awaitable<boolean>;
  };
  /** Each leaves a copy of a waiting run as a crash of the platform would, and is named by what it leaves. */
  crashes?: Record<string, (run: RunLocation) => Awaitable<unknown>>;
  /** Stops the platform's servers and starts them again. */
  restart?(how?: Stop): Awaitable<unknown>;
  /** Has the platform run the agent for one prompt, outside any session. */
  oneShot?(text: string): Awaitable<TurnReport>;
  /** The platform's own server has the page of a session. */
  web?: {
    url: string;
    /** Added to the address of each page that is opened, such as `token=abc`. */
    signInQuery?: string;
    /** The routes that tell of this session. Each must refuse a request with no token. */
    privateRoutes?(run: RunLocation): string[];
  };
  /** For a deployed platform, which runs its own agents where the test cannot see them. */
  completion?: {
    /** What ends a run, for messages. */
    by: string;
    timeoutMs: number;
    /** Does what the test must do for the run to complete. */
    request(run: RunLocation): Awaitable<unknown>;
    /** Reports a failure, as the run's agent would. */
    fail(run: RunLocation, reason: string): Awaitable<unknown>;
    cancel(run: RunLocation): Awaitable<unknown>;
    /** False once the run has been deleted. */
    exists(run: RunLocation): Awaitable<boolean>;
    agent(run: RunLocation): Awaitable<AgentState>;
    /** Asks for an approval from outside the run, and gives its id. */
    requestApproval(run: RunLocation): Awaitable<string>;
  };
  /** For a platform that has users who sign in, and that keeps orgs apart. */
  tenants?: {
    url: string;
    org: string;
    otherOrg: string;
    cookies: { name: string; value: string }[];
    /** Whether the API hands out the run under another org, or without a valid session. */
    isServedTo(run: RunLocation, asker: { org?: string; signedOut?: boolean }): Awaitable<boolean>;
  };

  /** @internal */
  plugin?: HarnessPlugin;

  /** The names that messages use for the platform's commands. */
  verbs?: Partial<Record<'iterate' | 'pending' | 'post' | 'dispatch' | 'events' | 'state', string>>;
}

/** How a platform that is worked by commands stores its runs. */
export interface JournalFormat {
  read(run: RunLocation): Promise<RunRecord>;
  rewind?(run: RunLocation): Promise<unknown>;
}
