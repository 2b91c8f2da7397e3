import { expect, test } from 'vitest';
import { forwardSockets, redirectSockets } from './stand-ins.ts';

test('every export keeps its ordinal, and only setsockopt is ours', () => {
  const listing = '[Ordinal/Name Pointer] Table\n\t[   0] accept\n\t[  20] setsockopt\n\n\t[   1] other\n';
  expect(forwardSockets(listing)).toBe('EXPORTS\naccept=ws2_32.accept @1\nsetsockopt=set_option @21\n');
});

test('a program changes in one byte, and one without sockets is refused', () => {
  expect(String(redirectSockets(Buffer.from('a WS2_32.dll\0 b')))).toBe('a WS2_3X.dll\0 b');
  expect(() => redirectSockets(Buffer.from('a'))).toThrow('does not import');
});
