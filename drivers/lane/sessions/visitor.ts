import { CheckFailure, UsageError } from '../../core/errors.ts';
import { excerpt } from '../../core/text.ts';
import { toLocation, useCapability } from '../chain/steps.ts';
import type { Session } from './session.ts';

/** Asks each of the session's routes with no token. Gives how many there are. */
export async function requirePrivateRoutes(session: Session): Promise<number> {
  const web = await useCapability(session.target, 'web');
  const routes = web.privateRoutes?.(toLocation(session)) ?? [];
  if (routes.length === 0)
    throw new UsageError(
      'The driver names no web.privateRoutes.',
      'Add them, or give a reason for "ui.signed-out" under notApplicable in the config.',
    );
  for (const route of routes) {
    const signal = AbortSignal.timeout(session.target.config.timeouts.commandMs);
    const response = await fetch(web.url + route, { redirect: 'manual', signal });
    // It may be a stream, which has no end.
    await response.body?.cancel();
    if (response.ok)
      throw new CheckFailure(`The platform serves ${excerpt(route)} to a visitor with no token.`, {
        expected: 'a refusal',
        seen: `HTTP ${response.status}`,
      });
  }
  return routes.length;
}
