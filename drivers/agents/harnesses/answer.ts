// What the scripted model says. It keeps no state: the conversation in a request tells how far it has got.
import type { ChatCompletionRequest, FixtureResponse } from '@copilotkit/aimock';
import { fill, mapStrings } from '../../core/text.ts';
import type { Rehearsal } from './harness-schema.ts';
import { fillFields, readScript, writeScript } from './script.ts';

export interface StepRequest {
  /** The prompt. */
  script: string;
  /** How many of its steps the model had taken before. */
  step: number;
  /** In milliseconds since the epoch. */
  at: number;
  /** What the latest command had printed. */
  printed?: string;
}

type Conversation = Pick<ChatCompletionRequest, 'messages' | 'tools'>;
type Tool = NonNullable<Rehearsal['writeTool']>;

const NO_MORE_STEPS = 'The stop hook sent the harness back after its last step';
const GREETING = { content: 'Hello from the scripted model.' };

function listTexts({ messages }: Conversation, role: string): string[] {
  return messages
    .filter((message) => message.role === role)
    .map(({ content }) =>
      typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('\n'),
    );
}

function call({ name, arguments: template }: Tool, values: Record<string, string>): FixtureResponse {
  const given = mapStrings(template, (text) => fill(text, values));
  return { toolCalls: [{ name, arguments: JSON.stringify(given) }] };
}

/** It follows the steps in a prompt, or writes the file that a prompt asks for, and greets otherwise. */
export function answer(
  request: Conversation,
  { writeTool, shellTool }: Rehearsal,
  onStep: (asked: StepRequest) => void,
): FixtureResponse {
  // A request for a title has the prompt too, and no tools.
  const offers = (tool: Tool): boolean =>
    request.tools?.some((one) => one.function.name === tool.name) ?? false;
  const [asked, printed] = [listTexts(request, 'user'), listTexts(request, 'tool')];

  const steps = asked.map(readScript).find((found) => found.length > 0);
  if (steps && shellTool && offers(shellTool)) {
    const step = listTexts(request, 'assistant').length;
    onStep({ script: writeScript(steps), step, at: Date.now(), printed: printed.at(-1) });
    const next = steps[step];
    // Or a hook that never lets go would spin until the turn's time is up.
    if (!next) return { status: 400, error: { message: NO_MORE_STEPS, type: 'invalid_request_error' } };
    return 'run' in next
      ? call(shellTool, { command: fillFields(next.run, printed.join('\n')) })
      : { content: fillFields(next.say, printed.join('\n')) };
  }

  const file = /to the file ([\w-]+\.\w+)/.exec(asked.join('\n'))?.[1];
  return file && writeTool && offers(writeTool) && printed.length === 0
    ? call(writeTool, { file, text: 'Hello' })
    : GREETING;
}
