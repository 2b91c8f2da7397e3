// Which generated conversations a lane can hold.
import { selectDriver } from '../../config/driver.ts';
import type { LaneConfig } from '../../config/schema.ts';
import {
  selectSecondDriver,
  whyNoSessionCheck,
  whyNoSessions,
  type SessionCheck,
} from '../../config/sessions.ts';
import type { Abilities } from './case.ts';

export function whyNoConversations(config: LaneConfig): string | undefined {
  if (config.kind === 'cluster') return 'a cluster lane installs nothing';
  const hasOtherAgent = config.agent.harness ?? config.agent.transcript;
  return whyNoSessions(config) ?? (hasOtherAgent ? 'the lane does not have the mock agent' : undefined);
}

export function findAbilities(config: LaneConfig): Abilities {
  const takes = (id: SessionCheck): boolean => !whyNoSessionCheck(config, id);
  const { capabilities } = selectSecondDriver(config) ?? selectDriver(config);
  return {
    permissions: takes('dispatch.permission'),
    approvals: capabilities.includes('approvals'),
    cancel: takes('dispatch.cancel'),
    restart: takes('journal.restart'),
  };
}
