import { z } from 'zod';
import { commandFailure } from '../../../drivers/core/sandbox/command.ts';
import type { Sandbox } from '../../../drivers/core/sandbox/sandbox.ts';
import { readJsonLines } from '../../../drivers/core/json.ts';
import { compiledFile } from '../../../drivers/core/own-files.ts';
import { BROWSER_VARIABLE, findBrowser } from '../../../drivers/core/browser.ts';
import { downloadedBrowser } from '../../downloaded-browser.ts';
import { LIMIT_MS, measureCli, measureNode, medians, ratio, seconds, type Row } from './measure.ts';

/** Commands that run side by side count once. */
function coveredSeconds(spans: [number, number][]): number {
  let [total, reached] = [0, 0];
  for (const [from, to] of spans.sort(([a], [b]) => a - b)) {
    total += Math.max(0, to - Math.max(from, reached));
    reached = Math.max(reached, to);
  }
  return total / 1000;
}

export async function benchLane(sandbox: Sandbox): Promise<Row[]> {
  const browser = await findBrowser({ downloaded: downloadedBrowser });
  const reporter = `--add-reporter=${compiledFile('scripts/dev/bench/command-spans.js')}`;
  let inCommands = 0;
  const ours = async (): Promise<number> => {
    const env = { SPANS_FILE: sandbox.scratchPath('spans'), [BROWSER_VARIABLE]: browser };
    const whole = await seconds(async () => {
      const argv = [
        process.execPath,
        compiledFile('scripts/cli.js'),
        'run',
        '--demo',
        '--',
        reporter,
      ] as const;
      const result = await sandbox.exec(argv, { env, timeoutMs: LIMIT_MS });
      if (result.code !== 0) throw commandFailure('The lane failed.', result);
    });
    inCommands = coveredSeconds(await readJsonLines(env.SPANS_FILE, z.tuple([z.number(), z.number()])));
    return whole - inCommands;
  };
  const time = await medians(5, {
    ours,
    platform: () => Promise.resolve(inCommands),
    node: async () => (await measureNode(sandbox, '--eval', '')).seconds,
    help: async () => (await measureCli(sandbox, '--help')).seconds,
    agent: async () => (await measureCli(sandbox, 'mock-agent')).seconds,
  });
  return [
    ratio("default lane, ours / the platform's commands", time.ours, time.platform, 2),
    ratio('--help / an empty Node program', time.help, time.node, 3),
    ratio('mock-agent / an empty Node program', time.agent, time.node, 5),
  ];
}
