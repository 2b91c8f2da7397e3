// What Wine 8 lacks. It all goes into the copy of Node, so the product needs no branch for Wine.
import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import { ownFile } from '../../../drivers/core/own-files.ts';

export const COMPILER = 'x86_64-w64-mingw32-gcc';
const OBJDUMP = 'x86_64-w64-mingw32-objdump';

/** A DLL's definition that hands each export of ws2_32 on, except setsockopt. `listing` is from `objdump -p`. */
export function forwardSockets(listing: string): string {
  const [, table = ''] = /\[Ordinal\/Name Pointer] Table\n([^]*?)\n\n/.exec(listing) ?? [];
  const lines = [...table.matchAll(/\[\s*(\d+)] (\w+)$/gm)].map(
    ([, index, name = '']) =>
      `${name}=${name === 'setsockopt' ? 'set_option' : `ws2_32.${name}`} @${Number(index) + 1}`,
  );
  return ['EXPORTS', ...lines, ''].join('\n');
}

/** Makes a program load our DLL in the place of ws2_32. The names are equally long, so nothing moves. */
export function redirectSockets(program: Buffer): Buffer {
  const at = program.indexOf('WS2_32.dll\0');
  if (at < 0) throw new Error('This node.exe does not import WS2_32.dll.');
  return Buffer.concat([program.subarray(0, at), Buffer.from('WS2_3X'), program.subarray(at + 6)]);
}

export async function addStandIns(nodeDir: string, systemDir: string): Promise<void> {
  const at = (name: string): string => path.join(nodeDir, name);
  const compile = (source: string, ...args: string[]): Promise<unknown> =>
    execa(COMPILER, ['-shared', ownFile('scripts/dev/windows', source), ...args]);
  const { stdout } = await execa(OBJDUMP, ['-p', path.join(systemDir, 'ws2_32.dll')]);
  await writeFile(at('sockets.def'), forwardSockets(stdout));
  await compile('sockets.c', at('sockets.def'), '-o', at('ws2_3x.dll'));
  await compile('random.c', '-o', at('bcryptprimitives.dll'));
  await writeFile(at('node.exe'), redirectSockets(await readFile(at('node.exe'))));
  // npm's own npm.cmd uses "for /f", after which Wine's cmd leaves a file in TEMP.
  await writeFile(at('npm.cmd'), '@"%~dp0node.exe" "%~dp0node_modules\\npm\\bin\\npm-cli.js" %*\r\n');
}
