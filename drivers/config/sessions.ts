// Which driver keeps a lane's sessions, and which checks they can take.
import { createRequire } from 'node:module';
import { chooseForm } from '../agents/harnesses/harness-schema.ts';
import type { CheckId } from '../core/checks.ts';
import { errorMessage, UsageError } from '../core/errors.ts';
import { isShippedName, ownFile } from '../core/own-files.ts';
import { describeIssues } from '../core/text.ts';
import { customDriver, driverSchema } from '../platforms/custom.ts';
import type { Capability, PlatformDriver } from '../platforms/driver.ts';
import { selectDriver } from './driver.ts';
import type { LaneConfig } from './schema.ts';
import { whyWithout } from './stages.ts';
import type { SurfaceSettings } from './surface.ts';

/** A JSON config cannot hold a driver, so it names a module. */
function loadDriver(nameOrPath: string): PlatformDriver {
  const file = isShippedName(nameOrPath) ? ownFile('fixtures', 'drivers', `${nameOrPath}.js`) : nameOrPath;
  let exported: unknown;
  try {
    exported = (createRequire(import.meta.url)(file) as { default?: unknown }).default;
  } catch (error) {
    const [why = ''] = errorMessage(error).split('\n');
    throw new UsageError(`consoleWeb.sessions: ${file} could not be loaded: ${why}`);
  }
  const { data, error } = driverSchema.safeParse(exported);
  if (data) return data;
  throw new UsageError(`consoleWeb.sessions: the default export of ${file}: ${describeIssues(error)}.`);
}

/** The driver of console-web's sessions, for a platform that has them beside its runs. */
export function selectSecondDriver({ consoleWeb }: LaneConfig): PlatformDriver | undefined {
  const given = consoleWeb?.sessions;
  return given === undefined ? given : customDriver(typeof given === 'string' ? loadDriver(given) : given);
}

function lack(config: LaneConfig, name: Capability): string | undefined {
  const { capabilities, lacks } = selectSecondDriver(config) ?? selectDriver(config);
  return capabilities.includes(name) ? undefined : (lacks?.[name] ?? `the driver has no "${name}"`);
}

export function whyNoSessions(config: LaneConfig): string | undefined {
  const isNative = chooseForm(config) === 'native';
  return (
    whyWithout(config, 'create', 'dispatch', 'journal') ??
    lack(config, 'turns') ??
    (isNative ? "a session needs an ACP agent, and this mode starts the harness's own program" : undefined)
  );
}

/** The page on which a person talks to the agent. The platform serves it itself. */
export function findSessionPage({ sessionPage, consoleWeb, name }: LaneConfig): SurfaceSettings | undefined {
  const pageObject = sessionPage ?? (consoleWeb?.sessions && 'consoleWeb');
  if (!pageObject) return undefined;
  return { name: pageObject === 'consoleWeb' ? 'console-web' : name, field: 'sessionPage', pageObject };
}

/** A capability of that driver, the page, the mock agent with a script of the test's own, or an OS with signals. */
type SessionNeed = Capability | 'page' | 'mock' | 'signals';

/** For each check of the standard suites on sessions: what a test calls to run it, and what it needs. */
export const SESSION_CHECKS = {
  'create.ready': ['sessions.openAndPrompt()', 'mock'],
  'dispatch.agent': ['session.prompt()'],
  'dispatch.permission': ['turn.decide()', 'mock'],
  'dispatch.cancel': ['turn.cancel()', 'mock'],
  'dispatch.failure': ['expect(session).toGoOnOrEnd()', 'mock'],
  'dispatch.close': ['session.close()'],
  'dispatch.one-shot': ['sessions.promptOnce()', 'oneShot', 'mock'],
  'journal.conversation': ['expect(session).toHoldConversation()'],
  'journal.restart': ['sessions.restart()', 'restart', 'mock'],
  'ui.open': ['sessionPage.open(session)', 'page'],
  'ui.status': ['expect(sessionPage).toShowStatus()', 'page'],
  'ui.text': ['expect(sessionPage).toShowText()', 'page'],
  'ui.mirror': ['expect(sessionPage).toMirrorRun(session)', 'page'],
  'ui.stream': ['expect(sessionPage).toHaveStreamed(session)', 'page'],
  'ui.accessibility': ['expect(sessionPage).toBeAccessible()', 'page'],
  'ui.prompt': ['sessionPage.send(session, text)', 'page'],
  'ui.cancel': ['sessionPage.stop(session)', 'page', 'mock'],
  'ui.recovery': ['expect(sessionPage).toCatchUp(session)', 'page', 'restart', 'mock'],
  'ui.pending': ['expect(sessionPage).toHavePendingApproval(session)', 'page', 'approvals', 'mock'],
  'ui.approve': ['sessionPage.approve(session)', 'page', 'approvals', 'mock'],
  'ui.reject': ['sessionPage.reject(session)', 'page', 'rejections', 'mock'],
  'ui.signed-out': ['expect(session).toHideFrom(visitor)', 'page', 'mock'],
  'teardown.servers': ['sessions.shutDown()', 'restart', 'signals'],
} satisfies Partial<Record<CheckId, [call: string, ...needs: SessionNeed[]]>>;

export type SessionCheck = keyof typeof SESSION_CHECKS;
export const SESSION_CHECK_IDS = Object.keys(SESSION_CHECKS) as SessionCheck[];

/** Why the lane's sessions cannot take a check, if so. */
export function whyNoSessionCheck(config: LaneConfig, id: SessionCheck): string | undefined {
  const { agent, notApplicable } = config;
  const page = findSessionPage(config)?.pageObject;
  const explain = (need: SessionNeed): string | undefined => {
    if (need === 'signals') return process.platform === 'win32' ? 'Windows has no SIGTERM' : undefined;
    if (need === 'mock')
      return (agent.harness ?? agent.transcript)
        ? "the agent does not play the test's own script"
        : undefined;
    if (need !== 'page') return lack(config, need);
    if (!page) return whyWithout(config, 'ui') ?? 'the config has no sessionPage';
    return (
      whyWithout(config, 'ui') ??
      lack(config, 'web') ??
      (typeof page === 'string' ? undefined : page.cannot?.[id])
    );
  };
  const [, ...needs] = SESSION_CHECKS[id];
  return whyNoSessions(config) ?? notApplicable[id] ?? needs.map(explain).find(Boolean);
}
