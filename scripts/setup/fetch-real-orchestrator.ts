// Fetches the published orchestrator that `npm run test:real` installs, from the configured registry.
import { createHash } from 'node:crypto';
import { mkdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import { ownFile } from '../../drivers/support/own-files.ts';
import { EXIT_CODES } from '../exit-codes.ts';

const SPEC = '@a5c-ai/babysitter-sdk@0.0.187';
const SHA512 = 'clscK2JqjBsLaBXW+4D2i9OPvJ4kWrjNkYaQ8uE9VnOEtwI1dxqcZT2wjj9iFeqDYLcNSHlsRQ2NiKzl87a0+A==';
const folder = ownFile('.cache', 'real-orchestrator');

async function present(): Promise<boolean> {
  const bytes = await readFile(path.join(folder, 'a5c-ai-babysitter-sdk-0.0.187.tgz')).catch(() => '');
  return createHash('sha512').update(bytes).digest('base64') === SHA512;
}

if (!(await present())) {
  await mkdir(folder, { recursive: true });
  const { stderr } = await execa('npm', ['pack', SPEC, `--pack-destination=${folder}`, '--loglevel=error'], {
    reject: false,
  });
  if (!(await present())) {
    console.error(`blocked: ${SPEC} could not be fetched with its known checksum.\n${stderr}`);
    process.exitCode = EXIT_CODES.blocked;
  }
}
