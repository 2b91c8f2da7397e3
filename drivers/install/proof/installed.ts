import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { inScope } from '../../platform/schema.ts';
import { hasCode } from '../../support/errors.ts';
import { decodeText, parseJson } from '../../support/json.ts';
import { z } from 'zod';
import { STAMP_FIELD, stampSchema } from '../manifest.ts';

const identitySchema = z.looseObject({
  name: z.string().optional(),
  version: z.string().optional(),
  [STAMP_FIELD]: stampSchema.optional().catch(undefined),
});

export interface InstalledCopy {
  dir: string;
  /** The folder names from the prefix down to this copy. */
  chain: string[];
  linked: boolean;
  manifest: z.infer<typeof identitySchema>;
}

function unlessAbsent<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return fallback;
    throw error;
  }
}

function foldersIn(modules: string): string[] {
  const names = (dir: string): string[] =>
    unlessAbsent(() => readdirSync(dir), []).filter((name) => !name.startsWith('.'));
  return names(modules).flatMap((name) =>
    name.startsWith('@') ? names(path.join(modules, name)).map((inner) => `${name}/${inner}`) : [name],
  );
}

/** Every copy, at any depth, that is in scope by its folder or by its manifest: an alias makes the two differ. */
export function findInScope(
  modules: string,
  scopes: readonly string[],
  above: string[] = [],
): InstalledCopy[] {
  return foldersIn(modules).flatMap((folder) => {
    const dir = path.join(modules, folder);
    const text = unlessAbsent(() => decodeText(readFileSync(path.join(dir, 'package.json'))), '');
    const parsed = parseJson(text, identitySchema);
    const copy = {
      dir,
      chain: [...above, folder],
      linked: lstatSync(dir).isSymbolicLink(),
      manifest: parsed.ok ? parsed.value : {},
    };
    const ours = inScope(scopes, folder) || inScope(scopes, copy.manifest.name ?? '');
    return [
      ...(ours ? [copy] : []),
      ...(copy.linked ? [] : findInScope(path.join(dir, 'node_modules'), scopes, copy.chain)),
    ];
  });
}
