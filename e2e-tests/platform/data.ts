import { needs, test } from '../../fixtures/index.ts';
import { verify } from './answers.ts';

const TEXT = [
  '  Indented, with "quotes", a \\ and $HOME `id` %PATH% $& {{name}}\r\n',
  '{"type":"error","message":"a line of JSON that is only text"}\n\n',
  '```sh\n\techo \u001b[31mred\u001b[0m\n```\n',
  '\ufeffwörld 世界 עברית 👩‍👩‍👧 e\u0301 \u2028 </script>\n',
];

/** Longer than a pipe's buffer, with characters of several bytes wherever it may be cut. */
const LONG = '世界 👋 a line of a long log\n'.repeat(8000);

const VALUES: Record<string, unknown[]> = {
  'empty and false values': [null, false, 0, '', [], {}],
  'texts of every kind': [TEXT.join(''), '{"looks":"like JSON"}', 'a NUL \0 and half an emoji \ud83d'],
  'numbers, dates and nested values': [
    {
      numbers: [-1, 0.1, 1e-7, 1e21, Number.MAX_SAFE_INTEGER],
      texts: ['007', 'null', '2026-01-02T03:04:05.000Z'],
      nested: [[3, 1, 2], [null, false, 0, ''], { empty: {}, none: null, Case: 1, case: 2, '': 3 }],
      status: 'error',
      value: { result: 'the words of a platform' },
    },
  ],
  'keys that JavaScript treats specially': [
    JSON.parse('{"__proto__":{"admin":true},"constructor":1,"toJSON":2,"then":3}'),
  ],
  'texts of 300 kB and 2 MB': [LONG, LONG.repeat(8)],
};

export function data(): void {
  for (const [kind, values] of Object.entries(VALUES)) {
    test(`data: ${kind} come out as they went in`, needs('runs', 'relay'), async ({ orchestrator }) => {
      const prompts = values.map(
        (value, index) => `Value ${index}${typeof value === 'string' ? `: ${value}` : ''}`,
      );
      const run = await orchestrator.createRun('relay', { inputs: { values } });
      const { tasks } = await orchestrator.iterate(run);
      await verify(run).toWaitOn(prompts);
      for (const task of tasks.toReversed())
        await orchestrator.post(run, task, {
          status: 'ok',
          value: values[prompts.indexOf(task.prompt ?? '')] ?? null,
        });
      await orchestrator.iterate(run);

      await verify(run).toHaveOutput({ values, answers: values });
      await verify(run).toHaveValidJournal({ endsIn: 'completed' });
    });
  }

  test(
    'data: the output is what the chosen export returns, even if it is empty or false',
    needs('runs', 'constant'),
    async ({ orchestrator }) => {
      for (const value of [null, false, 0, '']) {
        const run = await orchestrator.createRun('constant', { exportName: 'constant', inputs: { value } });
        await orchestrator.iterate(run);
        await verify(run).toHaveOutput(value);
      }
    },
  );

  test(
    "data: an agent's long and awkward answer reaches the output whole",
    needs('runs', 'relay', '@needs-mock-agent'),
    async ({ orchestrator, agent, sandbox }) => {
      const chunks = [...TEXT, LONG, '  '];
      const turns = [{ steps: chunks.map((text) => ({ type: 'say', text })) }];
      const transcript = await sandbox.writeProjectFile(
        'awkward.json',
        JSON.stringify({ schemaVersion: 1, turns }),
      );
      const run = await orchestrator.createRun('relay', { inputs: { values: [0] } });
      await agent.dispatch(run, { transcript });

      await verify(run).toHaveOutput({ values: [0], answers: [{ text: chunks.join('') }] });
    },
  );
}
