// Stage 1 must pass exactly when a real "npm publish" and "npm install" give a product that works.
import path from 'node:path';
import { execa } from 'execa';
import { afterAll, expect, test } from 'vitest';
import { listTree, namesIn } from '../../../drivers/core/files.ts';
import { os } from '../../../drivers/core/os/index.ts';
import { tempDir } from '../../../drivers/testing/files.ts';
import { ANSWER, generatePlans, writeWorkspace, type Plan } from '../../testing/generated-workspace.ts';
import { runInstall } from '../../testing/install.ts';
import { realRegistry } from '../../testing/registry.ts';

const plans = generatePlans(Number(process.env.DIFFERENTIAL_SEED ?? 1));

const listInstalled = async (prefix: string) => (await listTree(prefix)).map((entry) => entry.path).sort();

async function binsWork(prefix: string) {
  const { bin } = os.prefixLayout(prefix);
  const names = (await namesIn(bin)).filter((name) => name.endsWith(os.binFileName('')));
  const runs = names.map((name) => execa(path.join(bin, name), { reject: false, stdin: 'ignore' }));
  return names.length > 0 && (await Promise.all(runs)).every(({ stdout }) => stdout === ANSWER);
}

/** Each side gets a checkout of its own, since pack scripts write into it. */
async function byNpm({ npm }: Awaited<ReturnType<typeof realRegistry>>, plan: Plan) {
  const prefix = tempDir();
  const install = ['install', '--global', `--prefix=${prefix}`, '--dangerously-allow-all-scripts=true'];
  const published = await npm(['publish', '--workspaces', '--tag=latest'], writeWorkspace(plan));
  const last = published.code === 0 ? await npm([...install, `${plan.stem}a`]) : published;
  return { works: last.code === 0 && (await binsWork(prefix)), prefix, output: last.stderr };
}

const PER_REGISTRY = 4;
const firsts = [...plans.keys()].filter((index) => index % PER_REGISTRY === 0);
const outcomes: boolean[] = [];

test.each(firsts)('stage 1 agrees with npm on the generated workspaces from number %i', async (first) => {
  const registry = await realRegistry();
  for (const plan of plans.slice(first, first + PER_REGISTRY)) {
    const real = await byNpm(registry, plan);
    const scope = plan.sealed && plan.stem.startsWith('@') ? [`--scope=${plan.stem.slice(0, -1)}`] : [];
    // The registry now holds a release of each package, which stage 1 must not take.
    const source = [`--workspace=${writeWorkspace(plan)}`, `--package=${plan.stem}a`, ...scope];
    const ours = await runInstall([...source, `--registry=${registry.url}`]);
    const told = `${JSON.stringify(plan)}\nnpm: ${real.output}\nstage 1: ${JSON.stringify(ours.failures)}`;
    expect.soft(ours.verdict === 'passed', told).toBe(real.works);
    if (real.works && ours.verdict === 'passed') {
      expect.soft(await listInstalled(ours.prefix), told).toEqual(await listInstalled(real.prefix));
      expect.soft(await binsWork(ours.prefix), told).toBe(true);
    }
    outcomes.push(real.works);
  }
});

// A generator whose workspaces all work, or all fail, would show nothing.
afterAll(() => {
  if (outcomes.length < plans.length) return;
  for (const outcome of [true, false])
    expect(outcomes.filter((one) => one === outcome).length).toBeGreaterThan(plans.length / 5);
});
