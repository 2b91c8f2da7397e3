// The `platform-e2e/suites` entry. Playwright finds no spec under node_modules, so suites are functions.
import { requireStockSuites } from '../../drivers/config/needs.ts';
import { needs, test } from '../../fixtures/index.ts';
import { accessibility } from './accessibility.ts';
import { approval } from './approval.ts';
import { binSuite } from './bins.ts';
import { chaos } from './chaos.ts';
import { cluster } from './cluster/index.ts';
import { data } from './data.ts';
import { decisions } from './decisions.ts';
import { errors } from './errors.ts';
import { guards } from './guards.ts';
import { happyPath } from './happy-path.ts';
import { corruptions } from './corruptions.ts';
import { plugin } from './plugin.ts';
import { replay } from './replay.ts';
import { savedCases } from './saved-cases.ts';
import { scale } from './scale.ts';
import { sessions } from './sessions/index.ts';
import { tasks } from './tasks.ts';
import { uiDamage } from './ui-damage.ts';
import { uiDecisions } from './ui-decisions.ts';
import { uiList } from './ui-list.ts';
import { uiLive } from './ui-live.ts';
import { uiServers } from './ui-servers.ts';
import { upgrade } from './upgrade.ts';

export { binSuite };

/** Declares the standard suites. Call it from a spec file. Each lane runs those tests that apply to it. */
export function platformSuites(): void {
  happyPath();
  approval();
  replay();
  chaos();
  tasks();
  errors();
  decisions();
  data();
  guards();
  savedCases();
  sessions();
  binSuite();
  uiList();
  uiLive();
  uiDecisions();
  uiDamage();
  uiServers();
  accessibility();
  corruptions();
  scale();
  upgrade();
  plugin();
  cluster();
  // Without it, a lane with too few stages would only say that no test ran.
  test('the standard suites apply', needs('@needs-no-runs'), ({ _lane }) => requireStockSuites(_lane.config));
}
