// Stands on PATH as `hermes`, for a harness CLI that speaks no ACP: SANDBOX real|mock AGENT_ARGV... -- HERMES_ARGS...
import path from 'node:path';

/** The harness CLI is under test, so the limit that counts is the one on it. */
const NO_LIMIT_MS = 2 ** 31 - 1;
const STOP_MS = 3000;

const [root = '', kind, ...argv] = process.argv.slice(2);
const [file = '', ...args] = argv.slice(0, argv.indexOf('--'));
const asked = argv.slice(argv.indexOf('--') + 1);
const text = asked.includes('-z') ? asked[asked.indexOf('-z') + 1] : undefined;

function fail(reason: string): void {
  process.stderr.write(`${reason}\n`);
  process.exitCode = 1;
}

if (text !== undefined) {
  const [{ Sandbox }, { tempRootAt }] = await Promise.all([
    import('../../core/sandbox/sandbox.ts'),
    import('../../core/sandbox/temp-root.ts'),
  ]);
  const sandbox = new Sandbox(tempRootAt(path.dirname(root)), root);
  const agent = sandbox.spawn([file, ...args], { piped: true });
  const { promptAgent } = await import('../../agents/acp/prompt.ts');
  const onText = (content: string): void =>
    void process.stdout.write(`${JSON.stringify({ type: 'text', content })}\n`);
  // The session's folder is the one that the harness CLI chose.
  const place = {
    project: process.cwd(),
    home: sandbox.home,
    tmp: sandbox.tmp,
    spawn: sandbox.spawn.bind(sandbox),
  };
  const report = await promptAgent(agent, place, {
    text,
    onText,
    lenient: kind === 'real',
    timeoutMs: NO_LIMIT_MS,
    stopMs: STOP_MS,
  });
  if (!report.ok) fail([report.details, report.reason].filter(Boolean).join('\n'));
} else if (asked.includes('--version')) {
  process.stdout.write('1.0.0\n');
} else {
  fail(`Expected --version or -z PROMPT, got: ${asked.join(' ')}`);
}
