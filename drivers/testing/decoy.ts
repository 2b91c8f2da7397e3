import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { createServer as createTlsServer, type ServerOptions } from 'node:https';
import { create } from 'tar';
import { onTestFinished } from 'vitest';
import { listen } from '../core/sandbox/loopback.ts';
import { tempDir, writeFiles } from './files.ts';
import { packageFiles, type PackageSpec } from './monorepo.ts';

export function makeTarball(name: string, spec?: PackageSpec) {
  const cwd = tempDir();
  writeFiles(`${cwd}/package`, packageFiles(name, spec));
  return create({ cwd, gzip: true, portable: true, sync: true }, ['package']).read() as Buffer;
}

/** A loopback registry in the part of the remote one. It notes every request. */
export async function decoyRegistry(
  options: { tls?: ServerOptions; refuse?: (request: IncomingMessage) => number | undefined } = {},
) {
  const bodies = new Map<string, string | Buffer>();
  const redirects = new Map<string, string>();
  const requests: string[] = [];
  const server = options.tls ? createTlsServer(options.tls) : createServer();
  server.on('request', (request, response) => {
    const path = decodeURIComponent(new URL(request.url ?? '', 'http://decoy').pathname);
    requests.push(path);
    const location = redirects.get(path);
    if (location) return void response.writeHead(302, { location }).end();
    const status = options.refuse?.(request) ?? (bodies.has(path) ? 200 : 404);
    response
      .writeHead(status, { 'cache-control': 'max-age=3600' })
      .end(status === 200 ? bodies.get(path) : '{}');
  });
  const url = `http${options.tls ? 's' : ''}://127.0.0.1:${await listen(server)}/`;
  onTestFinished(async () => {
    const closed = once(server.close(), 'close');
    server.closeAllConnections();
    await closed;
  });

  /** Returns what a lockfile would say of it. */
  const publish = (
    name: string,
    spec: PackageSpec = {},
    { at = url, bytes = makeTarball(name, spec) } = {},
  ) => {
    const manifest = packageFiles(name, spec)['package.json'];
    const path = `${name}/-/${name.replace(/.*\//, '')}-${manifest.version}.tgz`;
    const integrity = `sha512-${createHash('sha512').update(bytes).digest('base64')}`;
    const _hasShrinkwrap = 'npm-shrinkwrap.json' in (spec.contents ?? {});
    const versions = {
      [manifest.version]: { ...manifest, _hasShrinkwrap, dist: { tarball: at + path, integrity } },
    };
    bodies.set(`/${name}`, JSON.stringify({ name, 'dist-tags': { latest: manifest.version }, versions }));
    bodies.set(`/${path}`, bytes);
    return { version: manifest.version, resolved: url + path, integrity };
  };
  return {
    url,
    requests,
    bodies,
    redirects,
    publish,
    scoped: () => requests.filter((path) => path.includes('@acme')),
  };
}
