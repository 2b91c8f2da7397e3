// What a person has to add by hand, to files that init does not touch.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { namesIn } from '../../../drivers/core/files.ts';
import { readTextIfPresent } from '../../../drivers/core/json.ts';
import { TEST_DIR } from './config.ts';
import type { Survey } from './survey.ts';
import { ACTION, PUBLISH } from './workflows.ts';

const forPublish = (
  file: string,
  configName: string,
): string => `${file} is yours. To gate it, add this job, and "needs: platform-e2e" to the job that publishes:

  platform-e2e:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
      - uses: ./${ACTION}
      - run: npx --no-install platform-e2e gate freshness --branch e2e-ledger
      - run: npx --no-install platform-e2e run --config ${configName}

The jobs for the release smoke and the cluster lane are in node_modules/platform-e2e/${PUBLISH}.`;

const forPlaywright = (
  file: string,
  configName: string,
): string => `${file} is yours, and "platform-e2e run" does not read it. So that it passes over the lane's specs, add:

  testIgnore: ['${TEST_DIR}/**'],

For "npx playwright test -c playwright.platform.config.ts", with --ui for one, put this in that file:

  import { playwrightConfig } from 'platform-e2e/config';
  export default playwrightConfig('${configName}');`;

export async function collectAdvice(
  survey: Survey,
  configName: string,
  ownPublish?: string,
): Promise<string[]> {
  const { root, hasBuildScript } = survey;
  const lacks = async (file: string, text: string): Promise<boolean> =>
    !(await readTextIfPresent(path.join(root, file)))?.includes(text);
  const advice: string[] = [];
  if (ownPublish && (await lacks(ownPublish, 'platform-e2e')))
    advice.push(forPublish(ownPublish, configName));
  for (const file of await namesIn(root)) {
    const runner = /^(playwright|vitest|jest)\.config\.[cm]?[jt]s$/.exec(file)?.[1];
    if (!runner || !(await lacks(file, TEST_DIR))) continue;
    advice.push(
      runner === 'playwright'
        ? forPlaywright(file, configName)
        : `Make sure that ${file} leaves out ${TEST_DIR}/, whose specs are Playwright's.`,
    );
  }
  if (!hasBuildScript)
    advice.push(
      `There is no "build" script. If the packages need building, put the commands into ${ACTION}/action.yml.`,
    );
  if (existsSync(path.join(root, '.pnp.cjs')))
    advice.push("Yarn's Plug'n'Play is not supported. Set \"nodeLinker: node-modules\" in .yarnrc.yml.");
  return advice;
}
