import { z } from 'zod';
import { httpUrl, innerPath, scope, template, text } from '../core/fields.ts';

export const INSTALL_MS = 600_000;

const routedSchema = z.strictObject({
  registry: httpUrl
    .refine((url) => !/^[^/]*\/\/[^/]*@|[?#]/.test(url), 'must hold no credentials, query or fragment')
    // npm sends a token only to the paths below its key.
    .transform((url) => new URL(url).href.replace(/\/*$/, '/')),
  tokenEnv: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, 'must be the name of an environment variable')
    .default('ARTIFACT_REGISTRY_TOKEN'),
  version: z
    .string()
    .regex(/^\w[\w.+-]*$/, 'must be a version or a dist-tag')
    .default('latest'),
  /** The registry's access log, where it has one that can be read. */
  requestLog: text.optional(),
});

const scriptTemplate = template('channel', 'baseUrl', 'prefix');

const installerSchema = z.strictObject({
  posix: text.default('install.sh'),
  windows: text.default('install.ps1'),
  channel: z
    .string()
    .regex(/^\w[\w.-]*$/, 'must be a plain name, such as "stable"')
    .default('stable'),
  args: z.array(scriptTemplate).default([]),
  env: z
    .record(text, scriptTemplate)
    .default({ INSTALL_CHANNEL: '{channel}', INSTALL_BASE_URL: '{baseUrl}', INSTALL_PREFIX: '{prefix}' }),
  /** Below the base URL. */
  archive: template('channel').pipe(innerPath).default('{channel}/platform.tar.gz'),
  /** The platform's own way to make a release out of the stamped tarballs. */
  build: z.tuple([text], template('channel', 'tarballs', 'out')).optional(),
  /** Where the script puts the packages, from the prefix, when that is not npm's place. */
  modules: innerPath.optional(),
});

export const installSchema = z.strictObject({
  mode: z.enum(['verdaccio', 'tarball', 'routed', 'installer']).default('verdaccio'),
  /** Serves third-party packages. The default is npm's configured registry. */
  registry: httpUrl.optional(),
  /** Run prepack, prepare and postpack. */
  packScripts: z.boolean().default(true),
  /** Run the install scripts of every installed package. */
  installScripts: z.boolean().default(true),
  cache: text.optional(),
  /** The commit that every in-scope package must come from. */
  commit: z
    .string()
    .regex(/^[0-9a-f]{7,64}$/i, 'must be a commit hash of 7 or more digits')
    .toLowerCase()
    .optional(),
  routed: routedSchema.optional(),
  installer: installerSchema.prefault({}),
});

export type InstallSettings = z.output<typeof installSchema>;
export type RoutedSettings = z.output<typeof routedSchema>;

export const sourceFields = {
  workspace: text.optional(),
  tarballs: text.optional(),
  /** Sealed scopes: none of their packages comes from a remote registry, whether or not the source has it. */
  scopes: z.array(scope).min(1, 'must name a scope, or be left out').default([]),
  /** What comes from the registry all the same: a package by its name, or other releases of it by `name@range`. */
  external: z
    .array(z.string().regex(/^(@[^@/\s]+\/)?[^@/\s*]+(@.+)?$/, 'must look like "name" or "name@range"'))
    .default([]),
  packages: z.array(text).min(1, 'must name an entry package'),
  install: installSchema.prefault({}),
};

export type Source = z.output<z.ZodObject<typeof sourceFields>>;

export function inScope(scopes: readonly string[], name: string): boolean {
  return scopes.some((scope) => name.startsWith(`${scope}/`));
}

/** Splits `name@range`. */
export function parseSpec(spec: string): { name: string; range?: string } {
  const at = spec.indexOf('@', 1);
  return at < 0 ? { name: spec } : { name: spec.slice(0, at), range: spec.slice(at + 1) };
}

export type Seal = Pick<Source, 'scopes' | 'external'>;

/** Whether every copy of this package, in any version, must come from the source. */
export function isSealed({ scopes, external }: Seal, name: string): boolean {
  return inScope(scopes, name) && !external.some((spec) => parseSpec(spec).name === name);
}

export function requireInScope(
  context: z.RefinementCtx,
  { scopes, external, install }: Source,
  name: string,
  ...path: PropertyKey[]
): void {
  const refuse = (message: string): void => context.addIssue({ code: 'custom', path, message });
  if (external.includes(name)) refuse(`"${name}" is under test, so it cannot be external`);
  if (inScope(scopes, name)) return;
  if (install.mode === 'routed')
    refuse(`"${name}" is in none of the scopes, and a routed install routes only those`);
  else if (scopes.length > 0 && name.startsWith('@'))
    refuse(`"${name}" is outside the scopes ${scopes.join(', ')}`);
}

export function checkSource(source: Source, context: z.RefinementCtx): void {
  if (!source.workspace && !source.tarballs && source.install.mode !== 'routed') {
    const message = 'give the path of a built checkout, or a folder in "tarballs"';
    context.addIssue({ code: 'custom', path: ['workspace'], message });
  }
  source.packages.forEach((name, index) => requireInScope(context, source, name, 'packages', index));
}

/** All that stage 1 needs, for a monorepo that is no platform. */
export const sourceSchema = z.strictObject(sourceFields).superRefine(checkSource);
