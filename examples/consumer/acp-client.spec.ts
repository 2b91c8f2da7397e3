import { expect, test } from 'platform-e2e';

test('a rejected write is not done', async ({ acp }) => {
  const client = await acp.connect(['my-agent'], { permissions: ['reject'] });
  const { stopReason, text } = await client.prompt(await client.newSession(), 'Write hello.txt');
  expect([stopReason, text]).toEqual(['end_turn', 'Not written.']);
});
