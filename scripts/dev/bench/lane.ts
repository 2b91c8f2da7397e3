import { z } from 'zod';
import { BROWSER_VARIABLE, findBrowser } from '../../../drivers/core/browser.ts';
import { readJsonLines } from '../../../drivers/core/json.ts';
import { compiledFile } from '../../../drivers/core/own-files.ts';
import type { Sandbox } from '../../../drivers/core/sandbox/sandbox.ts';
import { downloadedBrowser } from '../../downloaded-browser.ts';
import { CLI, medians, ratio, timeNode, type Row } from './measure.ts';

const spanSchema = z.object({ what: z.string(), from: z.number(), ms: z.number() });
type Span = z.infer<typeof spanSchema>;

/** The reference platform's CLI, its servers until they answer, and its page loads. Any other command is ours. */
const PLATFORM = ['orchestrator', 'observer', 'console-web', 'page'];

/** The platform's share of a lane. Spans that overlap count once. */
export function platformSeconds(spans: readonly Span[]): number {
  const named = (name: string): Span[] => spans.filter(({ what }) => what === name);
  const unseen = [...PLATFORM, 'harness'].filter((name) => named(name).length === 0);
  if (unseen.length > 0) throw new Error(`The lane reported no step of ${unseen.join(', ')}.`);
  let [total, reached] = [0, 0];
  for (const { from, ms } of PLATFORM.flatMap(named).sort((a, b) => a.from - b.from)) {
    total += Math.max(0, from + ms - Math.max(from, reached));
    reached = Math.max(reached, from + ms);
  }
  // A harness command mostly waits for our mock agent, so it counts only as long as the platform's quickest command.
  const quickest = Math.min(...named('orchestrator').map(({ ms }) => ms));
  return (total + named('harness').length * quickest) / 1000;
}

export async function benchLane(sandbox: Sandbox): Promise<Row[]> {
  const env = { [BROWSER_VARIABLE]: await findBrowser({ downloaded: downloadedBrowser }) };
  const lane = [CLI, 'run', '--demo'];
  const reporter = `--add-reporter=${compiledFile('scripts/dev/bench/command-spans.js')}`;
  let platform = 0;
  // Several workers would slow the platform's commands down and hide our time behind them, so this run has one.
  const ours = async (): Promise<number> => {
    const SPANS_FILE = sandbox.scratchPath('spans');
    const serial = await timeNode(sandbox, [...lane, '--', '--workers=1', reporter], { ...env, SPANS_FILE });
    platform = platformSeconds(await readJsonLines(SPANS_FILE, spanSchema));
    return serial - platform;
  };
  const time = await medians(5, {
    ours,
    platform: () => Promise.resolve(platform),
    whole: () => timeNode(sandbox, lane, env),
    node: () => timeNode(sandbox, ['--eval', '']),
    help: () => timeNode(sandbox, [CLI, '--help']),
    agent: () => timeNode(sandbox, [CLI, 'mock-agent']),
  });
  return [
    ratio("default lane, time added / the platform's", time.whole - time.platform, time.platform, 1.5),
    ratio("default lane, whole time / the platform's", time.whole, time.platform, 1.5),
    ratio("lane with one worker, time added / the platform's", time.ours, time.platform, 1.5),
    ratio('--help / an empty Node program', time.help, time.node, 3),
    ratio('mock-agent / an empty Node program', time.agent, time.node, 2),
  ];
}
