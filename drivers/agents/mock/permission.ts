import type { Step } from './transcript-schema.ts';

/** The lasting options come first, so a platform that takes the first of its kind grants more than it was told to. */
const OPTIONS = [
  { optionId: 'allow-always', name: 'Always allow', kind: 'allow_always' },
  { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
  { optionId: 'reject-always', name: 'Always reject', kind: 'reject_always' },
  { optionId: 'reject', name: 'Reject', kind: 'reject_once' },
];

/** The steps of a tool call that needs a permission. The agent then says what it was told. */
export function askToRun(toolCallId: string): Step[] {
  const toolCall = { toolCallId, title: `Run ${toolCallId}`, kind: 'execute' };
  const end = (status: string, text: string): Step[] => [
    { type: 'update', update: { sessionUpdate: 'tool_call_update', toolCallId, status } },
    { type: 'say', text },
  ];
  return [
    { type: 'update', update: { sessionUpdate: 'tool_call', ...toolCall, status: 'pending' } },
    {
      type: 'permission',
      toolCall,
      options: OPTIONS,
      on: { allow: end('completed', 'It was run.'), reject: end('failed', 'It was left out.') },
    },
  ];
}
