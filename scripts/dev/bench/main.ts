// `npm run bench [-- NAME...]`. Exits 1 when a figure is over its bound.
import { availableParallelism } from 'node:os';
import { Sandbox } from '../../../drivers/core/sandbox/sandbox.ts';
import { openTempRoot } from '../../../drivers/teardown/guarded-root.ts';
import { EXIT_CODES } from '../../exit-codes.ts';
import { Terminal } from '../../report/terminal.ts';
import { benchExplore } from './explore.ts';
import { benchInstall } from './install.ts';
import { benchJournal } from './journal.ts';
import { benchLane } from './lane.ts';

const BENCHES = { install: benchInstall, journal: benchJournal, lane: benchLane, explore: benchExplore };
const chosen = process.argv.slice(2);
const terminal = new Terminal(process.stdout);

if (chosen.some((name) => !Object.hasOwn(BENCHES, name))) {
  console.error(`error: the benchmarks are ${Object.keys(BENCHES).join(', ')}.`);
  process.exit(EXIT_CODES.usage);
}
terminal.line([
  'dim',
  `Node ${process.versions.node} on ${process.platform}, ${availableParallelism()} cores`,
]);
for (const [name, bench] of Object.entries(BENCHES)) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  await using tempRoot = await openTempRoot();
  for (const { what, seen, value, unit, atMost } of await bench(await Sandbox.create(tempRoot))) {
    const figure = `${value.toFixed(unit === '×' ? 2 : 0)}${unit}`.padEnd(8);
    terminal.line(
      what.padEnd(52),
      [value <= atMost ? 'green' : 'red', figure],
      `at most ${atMost}${unit}`.padEnd(16),
      ['dim', seen],
    );
    if (value > atMost) process.exitCode = EXIT_CODES.failed;
  }
}
