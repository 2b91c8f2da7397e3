import { once } from 'node:events';
import { createReadStream, mkdirSync } from 'node:fs';
import { request, type IncomingMessage } from 'node:http';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import pLimit from 'p-limit';
import { CheckFailure, errorMessage, UsageError } from '../../core/errors.ts';
import { compiledFile } from '../../core/own-files.ts';
import { within } from '../../core/poll.ts';
import { LOOPBACK } from '../../core/sandbox/loopback.ts';
import { tail } from '../../core/text.ts';
import type { Job } from '../npm/client.ts';
import type { PackedPackage } from '../pack/pack.ts';

const MB = 1024 * 1024;
/** As base64 the tarball has to fit into one JavaScript string. */
const LIMIT_MB = 250;

async function* publishBody(packed: PackedPackage, registry: string): AsyncGenerator<string> {
  const { name, version, metadata, integrity, bytes, entries } = packed;
  const file = `${name.slice(name.indexOf('/') + 1)}-${version}.tgz`;
  const published = {
    ...metadata,
    _id: `${name}@${version}`,
    _hasShrinkwrap: entries.some((entry) => entry.path === 'npm-shrinkwrap.json'),
    dist: { integrity, tarball: `${registry}${name}/-/${file}` },
  };
  const head = { _id: name, name, 'dist-tags': { latest: version }, versions: { [version]: published } };
  yield `${JSON.stringify(head).slice(0, -1)},"_attachments":{${JSON.stringify(file)}:{"length":${bytes},"data":"`;
  yield* createReadStream(packed.tarball, { encoding: 'base64' }) as AsyncIterable<string>;
  yield '"}}}';
}

/** Publishes by PUT, which no `publishConfig` or proxy can redirect, and streams the tarball from disk. */
async function upload(packed: PackedPackage, registry: string): Promise<void> {
  const options = { method: 'PUT', headers: { 'content-type': 'application/json' }, agent: false };
  const sending = request(registry + packed.name.replace('/', '%2f'), options);
  try {
    const answered = once(sending, 'response') as Promise<[IncomingMessage]>;
    const [[response]] = await Promise.all([answered, pipeline(publishBody(packed, registry), sending)]);
    const answer = await text(response);
    if (response.statusCode !== 201) throw new Error(`HTTP ${response.statusCode ?? ''} ${answer}`);
  } catch (error) {
    throw new CheckFailure(`The loopback registry refused ${packed.name}: ${errorMessage(error)}`);
  }
}

/** Verdaccio holds each body in memory, so large tarballs go one at a time. */
async function uploadAll(packages: readonly PackedPackage[], registry: string): Promise<void> {
  const oversized = packages.find(({ bytes }) => bytes > LIMIT_MB * MB);
  if (oversized) {
    throw new UsageError(
      `The tarball of ${oversized.name} has ${Math.ceil(oversized.bytes / MB)} MB, and Verdaccio takes ${LIMIT_MB} MB at most.`,
      'Use the tarball mode, which has no limit.',
    );
  }
  const [large, small] = [pLimit(1), pLimit(4)];
  await Promise.all(
    packages.map((packed) => (packed.bytes > 4 * MB ? large : small)(upload, packed, registry)),
  );
}

interface Registry {
  /** Resolves once it listens. */
  url(): Promise<string>;
  /** Uploads the packages. Until that is done, a client's requests wait. */
  seed(packages: readonly PackedPackage[]): Promise<void>;
  requestLog: string;
  stop: () => Promise<void>;
}

/** Starts a loopback registry with no uplink: what was not uploaded to it cannot be had from it. */
export function startVerdaccio({ sandbox, request: { timeoutMs } }: Job, urlPrefix = '/'): Registry {
  const dir = sandbox.scratchPath('verdaccio');
  mkdirSync(dir);
  const config = {
    self_path: path.join(dir, 'config.yaml'),
    storage: path.join(dir, 'storage'),
    url_prefix: urlPrefix,
    uplinks: {},
    packages: { '**': { access: '$all', publish: '$all' } },
    max_body_size: '400mb',
    web: { enable: false },
    log: { type: 'stderr', format: 'json', level: 'error' },
  };
  const main = compiledFile('drivers/install/registry/verdaccio-main.js');
  const requestLog = path.join(dir, 'requests.log');
  const args = [JSON.stringify(config), requestLog];
  const child = sandbox.spawn([process.execPath, main, ...args], { cwd: dir, piped: true });
  const firstLine = Promise.race([once(createInterface(child.pipes.stdout), 'line'), child.exited]);
  // A failure to start is reported by `url`, which an install that fails earlier never calls.
  firstLine.catch(() => undefined);
  const url = async (): Promise<string> => {
    const line = await within({ reason: 'Verdaccio to start', timeoutMs }, firstLine);
    if (Array.isArray(line)) return `http://${LOOPBACK}:${String(line[0])}/`;
    throw new Error(`Verdaccio did not start: ${tail((await child.output()).stderr)}`);
  };
  return {
    requestLog,
    url,
    async seed(packages) {
      try {
        await within({ reason: 'the upload to Verdaccio', timeoutMs }, uploadAll(packages, await url()));
      } finally {
        child.pipes.stdin.on('error', () => undefined).end();
      }
    },
    stop: () => child.kill(),
  };
}
