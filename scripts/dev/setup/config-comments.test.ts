import { expect, test } from 'vitest';
import { restoreComments } from './config-comments.ts';

const REFERENCE = `## Config

- \`env\`: For every command.
- \`observer.env\`: For the server, but not **/x.
  Example: \`env: {}\`

## Fixtures

- \`observer\`: A page object.
`;
const schema = (name: string, inner = '', outer = '') => `declare const ${name}: z.ZodObject<{
    observer: z.ZodObject<{
${inner}        env: z.ZodString;
    }>;
${outer}    env: z.ZodString;
}>;
`;

test.each(['\n', '\r\n'])('each field of the settings gets the sentence of its own path, with %j', (end) => {
  expect(restoreComments(schema('other') + schema('settings'), REFERENCE.replaceAll('\n', end))).toBe(
    schema('other') +
      schema(
        'settings',
        '        /** For the server, but not **\\/x. @example env: {} */\n',
        '    /** For every command. */\n',
      ),
  );
});
