// The reference orchestrator is only worth testing against while it and the real one can swap journals.
import { Orchestrator } from '../../drivers/lane/chain/orchestrator.ts';
import { Target } from '../../drivers/lane/chain/target.ts';
import { expect, test } from '../../fixtures/index.ts';

const BINS = { real: 'babysitter', reference: 'orchestrator' };

function using(target: Target, which: keyof typeof BINS): Target {
  const { config, installation, sandbox } = target;
  return new Target({ config: { ...config, orchestrator: { bin: BINS[which] } }, installation, sandbox });
}

for (const [writes, reads] of [
  ['real', 'reference'],
  ['reference', 'real'],
] as const) {
  test(`differential: the ${reads} orchestrator replays and finishes a run of the ${writes} one`, async ({
    _target,
    agent,
  }) => {
    const [writer, reader] = [using(_target, writes), using(_target, reads)];
    const run = await new Orchestrator(writer).createRun('fan-out', { inputs: { topics: ['cats', 'dogs'] } });
    await agent.dispatch(run, { transcript: 'greets' });

    const adopted = { ...run, target: reader };
    const other = new Orchestrator(reader);
    await expect(adopted).toBeDiscoveredBy(other);
    await expect(adopted).toReplayDeterministically();
    await other.approve(adopted);
    await other.iterate(adopted);

    await expect(run).toHaveValidJournal({ endsIn: 'completed' });
    await expect(run).toHaveOutput({ notes: agent.answers.slice(0, 2), approved: true });
    await expect(run).toReplayDeterministically();
  });

  test(`differential: the ${reads} orchestrator reads a failed run of the ${writes} one as failed`, async ({
    _target,
    agent,
  }) => {
    const run = await new Orchestrator(using(_target, writes)).createRun('one-task');
    await agent.dispatch(run, { transcript: 'dies-mid-turn' });
    await expect(run).toHaveValidJournal({ endsIn: 'failed' });
    await expect({ ...run, target: using(_target, reads) }).toReplayDeterministically();
  });
}
