import { z } from 'zod';
import { httpUrl, innerPath, scope, template, text } from '../core/fields.ts';

export const INSTALL_MS = 600_000;

const routedSchema = z.strictObject({
  /** Its URL. */
  registry: httpUrl
    .refine((url) => !/^[^/]*\/\/[^/]*@|[?#]/.test(url), 'must hold no credentials, query or fragment')
    // npm sends a token only to the paths below its key.
    .transform((url) => new URL(url).href.replace(/\/*$/, '/')),
  /** The environment variable that holds its token. */
  tokenEnv: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, 'must be the name of an environment variable')
    .default('ARTIFACT_REGISTRY_TOKEN'),
  /** The version or dist-tag to install. */
  version: z
    .string()
    .regex(/^\w[\w.+-]*$/, 'must be a version or a dist-tag')
    .default('latest'),
  /** The path of the registry's access log, if it has one that can be read. */
  requestLog: text.optional(),
});

const scriptTemplate = template('channel', 'baseUrl', 'prefix');

const installerSchema = z.strictObject({
  /** The script for Linux and macOS. */
  posix: text.default('install.sh'),
  /** The script for Windows. */
  windows: text.default('install.ps1'),
  /** The release channel to install from. */
  channel: z
    .string()
    .regex(/^\w[\w.-]*$/, 'must be a plain name, such as "stable"')
    .default('stable'),
  /** Arguments for the script. `{channel}`, `{baseUrl}` and `{prefix}` are filled in. */
  args: z.array(scriptTemplate).default([]),
  /** Environment variables for the script, with the same placeholders. */
  env: z
    .record(text, scriptTemplate)
    .default({ INSTALL_CHANNEL: '{channel}', INSTALL_BASE_URL: '{baseUrl}', INSTALL_PREFIX: '{prefix}' }),
  /** The path at which the script downloads the release, from the base URL. */
  archive: template('channel').pipe(innerPath).default('{channel}/platform.tar.gz'),
  /** A command that makes a release out of the packed tarballs. `{channel}`, `{tarballs}` and `{out}` are filled in. */
  build: z.tuple([text], template('channel', 'tarballs', 'out')).optional(),
  /** Where the script puts the packages, from the prefix, if that is not where npm puts them. */
  modules: innerPath.optional(),
});

export const installSchema = z.strictObject({
  /**
   * Installs through a local registry, directly from tarballs, from your own remote registry, or with your installer
   * script.
   */
  mode: z.enum(['verdaccio', 'tarball', 'routed', 'installer']).default('verdaccio'),
  /** The registry for third-party packages. The default is the one that npm is configured with. */
  registry: httpUrl.optional(),
  /** Whether packing runs the scripts `prepack`, `prepare` and `postpack`. */
  packScripts: z.boolean().default(true),
  /**
   * Whether the install scripts of the installed packages run. If not, the run warns of packages under test that have
   * one.
   */
  installScripts: z.boolean().default(true),
  /**
   * A folder in which installs are kept and reused. It is ignored when the variable CI is set, unless `--cache` asks
   * for it.
   */
  cache: text.optional(),
  /** The commit that every package under test must come from. */
  commit: z
    .string()
    .regex(/^[0-9a-f]{7,64}$/i, 'must be a commit hash of 7 or more digits')
    .toLowerCase()
    .optional(),
  /** The remote registry that serves your scopes, for the mode `routed`. */
  routed: routedSchema.optional(),
  /** Your installer script, for the mode `installer`. */
  installer: installerSchema.prefault({}),
});

export type InstallSettings = z.output<typeof installSchema>;
export type RoutedSettings = z.output<typeof routedSchema>;

export const sourceFields = {
  /** The root of a built monorepo, whose packages are packed and installed. */
  workspace: text.optional(),
  /** A folder of `.tgz` files to install, instead of `workspace` or beside it. */
  tarballs: text.optional(),
  /**
   * Seals these npm scopes: none of their packages may come from a remote registry. A preset and a routed install need
   * them.
   * @example scopes: ['@acme']
   */
  scopes: z.array(scope).min(1, 'must name a scope, or be left out').default([]),
  /**
   * Packages that come from the registry although they are in the source or in a sealed scope, each as `name` or
   * `name@range`.
   */
  external: z
    .array(z.string().regex(/^(@[^@/\s]+\/)?[^@/\s*]+(@.+)?$/, 'must look like "name" or "name@range"'))
    .default([]),
  /** The entry packages, which are those that a user would install. The packages of the UIs are added to them. */
  packages: z.array(text).min(1, 'must name an entry package'),
  /** How the packages are installed. */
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
