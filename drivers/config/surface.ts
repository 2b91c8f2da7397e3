import { z } from 'zod';
import { CHECK_IDS, checkStage, type CheckId } from '../core/checks.ts';
import { serviceSchema, template, text, type ServiceSettings } from '../core/fields.ts';
import { callback, type Awaitable } from '../core/user-code.ts';

/** A run as a page shows it. What the page cannot show is left out, and is not compared. */
export const viewSchema = z.object({
  status: z.enum(['pending', 'waiting', 'completed', 'failed', 'halted']),
  approvalPending: z.boolean().optional(),
  /** Newest first. */
  events: z.array(z.object({ seq: z.number(), type: z.string() })).optional(),
  /** What the agents said. */
  answers: z.array(z.string()).optional(),
  /** The conversation of a session, oldest first. */
  messages: z.array(z.object({ role: z.enum(['user', 'agent']), text: z.string() })).optional(),
});

/** The checks that do not apply to a UI, each with its reason. */
export type Cannot = Partial<Record<CheckId, string>>;

/** A UI may excuse itself from these. It has to start, open, and show a status that is true. */
const EXCUSABLE = CHECK_IDS.filter(
  (id) => checkStage(id) === 'ui' && !['ui.start', 'ui.open', 'ui.status', 'ui.mirror'].includes(id),
);

/** Not every UI promises these, so one that the config describes takes them only if it lists them under `can`. */
const OPTIONAL = ['ui.new-run', 'ui.recovery', 'ui.damage', 'ui.comment', 'ui.port'] as const;

/** The checks that need a function of the config. */
const FUNCTIONS = {
  'ui.approve': 'approve',
  'ui.reject': 'reject',
  'ui.list-status': 'readListStatus',
} as const;

/** How to read the pages of a UI for which no page object is shipped. */
export interface OwnPageObject<Page = unknown> {
  /** The path of the page that lists all runs. The default is "/". */
  listPath?: string;
  /** The path of one run's page, with `{id}` for its id. */
  runPath: string;
  /** The ids of the listed runs, or undefined until the list has loaded. */
  readList(page: Page): Awaitable<string[] | undefined>;
  /**
   * Gives what the run's page shows: `status`, and any of `approvalPending`, `events` and `answers`. It gives
   * undefined until the page follows the run.
   */
  readRun(page: Page): Awaitable<z.input<typeof viewSchema> | undefined>;
  /** The status that the open list gives a run, or undefined while it has none. */
  readListStatus?(page: Page, id: string): Awaitable<z.input<typeof viewSchema>['status'] | undefined>;
  /** Gives the pending approval, on the run's page. Beside `reject`, it must pick the one that asks `question`. */
  approve?(page: Page, answer: string, question?: string): Awaitable<unknown>;
  /** Rejects the pending approval in the same way. */
  reject?(page: Page, comment: string, question?: string): Awaitable<unknown>;
  /** Whether a pushed frame tells of a change of this run. Leave it out for a UI that polls. */
  announces?(frame: string, id: string): boolean;
  /** A selector of what the UI shows when it has crashed. */
  errorPage?: string;
  /** The optional checks that apply to this UI: `ui.new-run`, `ui.recovery`, `ui.damage`, `ui.comment` and `ui.port`. */
  can?: (typeof OPTIONAL)[number][];
  /** Checks that do not apply to it, each with its reason. */
  cannot?: Cannot;
}

/** How to read and work the page of a session, for which no page object is shipped. */
export interface OwnSessionPage<Page = unknown> extends Omit<
  OwnPageObject<Page>,
  'listPath' | 'readList' | 'readListStatus' | 'can'
> {
  /** Types a prompt and sends it. */
  send(page: Page, text: string): Awaitable<unknown>;
  /** Stops the running turn. */
  stop?(page: Page): Awaitable<unknown>;
}

const ownSessionPageSchema = z
  .strictObject({
    runPath: template('id').startsWith('/').includes('{id}'),
    readRun: callback<OwnSessionPage['readRun']>(),
    send: callback<OwnSessionPage['send']>(),
    stop: callback<OwnSessionPage['stop']>().optional(),
    approve: callback<OwnSessionPage['approve']>().optional(),
    reject: callback<OwnSessionPage['reject']>().optional(),
    announces: callback<OwnSessionPage['announces']>().optional(),
    errorPage: text.optional(),
    cannot: z.partialRecord(z.enum(EXCUSABLE), text).optional(),
  })
  .transform((own): OwnPageObject & OwnSessionPage => {
    const cannot: Cannot = { 'ui.comment': 'a request of the agent takes no comment', ...own.cannot };
    for (const [id, field] of [
      ['ui.approve', 'approve'],
      ['ui.reject', 'reject'],
      ['ui.cancel', 'stop'],
    ] as const)
      if (!own[field]) cannot[id] ??= `the config gives it no "${field}"`;
    if (!own.approve && !own.reject) cannot['ui.pending'] ??= cannot['ui.approve'];
    return { ...own, cannot, readList: () => undefined };
  });

/** The name of a shipped page object, or the config's own. A union would hide which field is wrong. */
export const sessionPageSchema = z.custom<string | OwnSessionPage>().transform((given, context) => {
  const { data, error } = (typeof given === 'string' ? text : ownSessionPageSchema).safeParse(given);
  for (const { path, message } of error?.issues ?? []) context.addIssue({ code: 'custom', path, message });
  return data ?? z.NEVER;
});

/** The server of a UI, as a config gives it. */
export interface ServerDefinition extends z.input<typeof serviceSchema> {
  /** A path whose answer names the project's folder, which tells this server from any other on its port. */
  identityPath?: string;
}

/** One UI of a lane. This is the only form in which the rest of the code knows a UI. */
export interface SurfaceSettings {
  name: string;
  /** The field of the config that it came from. */
  field: 'observer' | 'consoleWeb' | 'surfaces' | 'sessionPage';
  /** The name of a shipped page object, or the config's own. */
  pageObject: string | OwnPageObject;
  /** Undefined for a UI that only a cluster serves. */
  server?: ServiceSettings & { identityPath?: string };
  /** Where a cluster serves it. */
  url?: string;
}

type Entry = Pick<SurfaceSettings, 'pageObject' | 'server'>;

export const surfaceSchema = serviceSchema
  .extend({
    identityPath: text.startsWith('/').optional(),
    pageObject: text.optional(),
    listPath: text.startsWith('/').optional(),
    runPath: template('id').startsWith('/').includes('{id}').optional(),
    readList: callback<OwnPageObject['readList']>().optional(),
    readRun: callback<OwnPageObject['readRun']>().optional(),
    readListStatus: callback<OwnPageObject['readListStatus']>().optional(),
    approve: callback<OwnPageObject['approve']>().optional(),
    reject: callback<OwnPageObject['reject']>().optional(),
    can: z.array(z.enum(OPTIONAL)).optional(),
    announces: callback<OwnPageObject['announces']>().optional(),
    errorPage: text.optional(),
    cannot: z.partialRecord(z.enum(EXCUSABLE), text).optional(),
  })
  .transform(
    ({ package: name, command, env, loopbackOnly, identityPath, pageObject, ...own }, context): Entry => {
      const server = { package: name, command, env, loopbackOnly, identityPath };
      const refuse = (field: string, message: string): void =>
        context.addIssue({ code: 'custom', path: [field], message });
      if (pageObject) {
        for (const field of Object.keys(own)) refuse(field, 'has no use beside "pageObject"');
        return { server, pageObject };
      }
      const { runPath, readList, readRun } = own;
      if (!runPath || !readList || !readRun) {
        for (const [field, value] of Object.entries({ runPath, readList, readRun }))
          if (!value) refuse(field, 'is missing');
        return z.NEVER;
      }
      if (own.reject && !own.approve) refuse('approve', 'is missing, and "reject" needs it');
      const cannot: Cannot = { ...own.cannot };
      for (const [id, field] of Object.entries(FUNCTIONS))
        if (!own[field]) cannot[id as CheckId] ??= `the config gives it no "${field}"`;
      for (const id of OPTIONAL)
        if (!own.can?.includes(id)) cannot[id] ??= 'the config does not list it under "can"';
      return { server, pageObject: { ...own, runPath, readList, readRun, cannot } };
    },
  );

interface UiFields {
  kind: 'node' | 'cluster';
  observer?: ServiceSettings;
  consoleWeb?: ServiceSettings;
  surfaces: Record<string, Entry>;
  cluster: { observerUrl?: string; consoleUrl?: string; urls: Record<string, string> };
}

/** Every UI of a config. The fields `observer` and `consoleWeb` are short for entries of `surfaces`. */
export function listSurfaces({ kind, observer, consoleWeb, surfaces, cluster }: UiFields): SurfaceSettings[] {
  const urls: Record<string, string | undefined> =
    kind === 'cluster'
      ? { observer: cluster.observerUrl, 'console-web': cluster.consoleUrl, ...cluster.urls }
      : {};
  const all: SurfaceSettings[] = [
    {
      name: 'observer',
      field: 'observer',
      pageObject: 'observer',
      // It has no health route, but this one names the folders that it watches.
      server: observer && { ...observer, identityPath: '/api/config' },
    },
    { name: 'console-web', field: 'consoleWeb', pageObject: 'consoleWeb', server: consoleWeb },
    ...Object.entries(surfaces).map(([name, entry]) => ({ name, field: 'surfaces' as const, ...entry })),
  ];
  return all
    .map((surface) => ({ ...surface, url: urls[surface.name] }))
    .filter(({ name, server, url }) => server ?? (url && !Object.hasOwn(surfaces, name)));
}

/** What each shipped page object cannot show, by its name. The drivers cannot import these, so they are passed in. */
export type ShippedLimits = Record<string, { traits: { cannot: Cannot } } | undefined>;

/** The checks that this UI cannot take here. */
export function findLimits({ pageObject }: SurfaceSettings, shipped: ShippedLimits): Cannot {
  return {
    ...(process.platform === 'win32' && { 'ui.stop': 'Windows has no SIGTERM' }),
    ...(typeof pageObject === 'string' ? shipped[pageObject]?.traits : pageObject)?.cannot,
  };
}

/** The checks that none of these UIs can take, with the reason of each UI. */
export function beyondSurfaces(surfaces: readonly SurfaceSettings[], shipped: ShippedLimits): Cannot {
  const excuse = (id: CheckId, surface: SurfaceSettings): string | undefined => {
    const why = findLimits(surface, shipped)[id];
    return why && `${surface.name}: ${why}`;
  };
  return Object.fromEntries(
    EXCUSABLE.flatMap((id) => {
      const reasons = surfaces.map((surface) => excuse(id, surface));
      return reasons.length > 0 && reasons.every(Boolean) ? [[id, reasons.join('; ')]] : [];
    }),
  );
}
