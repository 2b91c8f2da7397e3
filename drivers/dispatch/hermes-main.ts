// Stands on PATH as `hermes`, for a harness CLI that speaks no ACP: AGENT_ARGV... -- HERMES_ARGS...
import { spawn } from 'node:child_process';
import { once } from 'node:events';

const argv = process.argv.slice(2);
const [file = '', ...args] = argv.slice(0, argv.indexOf('--'));
const asked = argv.slice(argv.indexOf('--') + 1);
const prompt = asked.includes('-z') ? asked[asked.indexOf('-z') + 1] : undefined;

function fail(reason: string): void {
  process.stderr.write(`${reason}\n`);
  process.exitCode = 1;
}

if (prompt !== undefined) {
  const agent = spawn(file, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(agent, 'exit');
  const { promptAgent } = await import('./acp-client.ts');
  const onText = (content: string): void =>
    void process.stdout.write(`${JSON.stringify({ type: 'text', content })}\n`);
  const report = await promptAgent(agent, { cwd: process.cwd(), text: prompt, onText });
  await exited;
  if (!report.ok) fail(report.reason);
} else if (asked.includes('--version')) {
  process.stdout.write('1.0.0\n');
} else {
  fail(`Expected --version or -z PROMPT, got: ${asked.join(' ')}`);
}
