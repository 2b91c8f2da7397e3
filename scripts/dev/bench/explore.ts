import { DEFAULT_LANE } from '../../../drivers/config/resolve.ts';
import { ownFile } from '../../../drivers/core/own-files.ts';
import type { Sandbox } from '../../../drivers/core/sandbox/sandbox.ts';
import { silentTracer } from '../../../drivers/core/tracer.ts';
import { KINDS } from '../../../drivers/explore/case.ts';
import { Search, type SearchOptions } from '../../../drivers/explore/search.ts';
import { sharedInstall } from '../../../drivers/lane/shared-install.ts';
import { openSubject } from '../../../drivers/lane/subject.ts';
import { chooseLane } from '../../lane/config-flags.ts';
import { measureCli, ratio, type Row } from './measure.ts';

const SECONDS = 120;
const FEW_CASES = 50;

export async function benchExplore(sandbox: Sandbox): Promise<Row[]> {
  const { config } = await chooseLane({
    config: ownFile('e2e-tests/real-orchestrator/platform.config.ts'),
    lane: DEFAULT_LANE,
  });
  const lane = { name: DEFAULT_LANE, config, tempRoot: sandbox.tempRoot };
  const subject = openSubject(lane, await sharedInstall(lane, silentTracer));
  const timeOneCase = async (options: Partial<SearchOptions>): Promise<number> => {
    const search = new Search(subject, { seed: 1, kinds: KINDS, ...options });
    AbortSignal.timeout(SECONDS * 1000).addEventListener('abort', () => search.stop());
    await search.run();
    return SECONDS / Object.values(search.cases).reduce((sum, cases) => sum + cases);
  };
  const measurePeak = async (cases: number): Promise<number> =>
    (await measureCli(sandbox, 'explore', '--demo', '--seed=1', `--cases=${cases}`)).peakMb;

  const [ours, plain] = [await timeOneCase({}), await timeOneCase({ cores: 1, share: false })];
  const [few, many] = [await measurePeak(FEW_CASES), await measurePeak(10 * FEW_CASES)];
  return [
    ratio('time for a case on 0.0.187, explore / a plain loop', ours, plain, 0.33),
    ratio(`peak memory, ${10 * FEW_CASES} cases / ${FEW_CASES} cases`, many, few, 1.25, 'MB'),
  ];
}
