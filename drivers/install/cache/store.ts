import { randomBytes } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { mkdir, readFile, rename, utimes, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { hasCode, errorMessage, UsageError } from '../../core/errors.ts';
import { emptyFolder, makeIgnoredFolder, namesIn, removeTree, sha256 } from '../../core/files.ts';
import { trailSchema } from '../proof/trail.ts';
import { copyIn, copyOut, itemSchema } from './tree.ts';

/** An entry is a whole prefix, which can be gigabytes. */
const ENTRIES_KEPT = 5;
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

/** What is kept of an install beside its files. */
const receiptSchema = z.object({ trail: trailSchema, integrities: z.record(z.string(), z.string()) });
export type Receipt = z.infer<typeof receiptSchema>;

const indexSchema = z.object({ key: z.string(), receipt: receiptSchema, items: z.array(itemSchema) });

/** Installed prefixes by key. An entry appears and goes by one rename, so runs can share the folder without a lock. */
export class Cache {
  readonly #dir: string;

  private constructor(dir: string) {
    this.#dir = dir;
  }

  static async open(folder: string): Promise<Cache> {
    const dir = path.join(folder, 'installs-v1');
    await makeIgnoredFolder(dir).catch((error: unknown) => {
      throw new UsageError(`The cache ${folder} cannot be used: ${errorMessage(error)}.`, 'Give a folder.');
    });
    return new Cache(dir);
  }

  /** Fills the prefix from an entry that is whole. A damaged one is dropped, and `warn` hears of it. */
  async restore(key: string, prefix: string, warn: (text: string) => void): Promise<Receipt | undefined> {
    const entry = path.join(this.#dir, key);
    if (!existsSync(entry)) return undefined;
    try {
      const [checksum, json = ''] = (await readFile(path.join(entry, 'index'), 'utf8')).split('\n');
      const index = checksum === sha256(json) ? indexSchema.parse(JSON.parse(json)) : undefined;
      if (index?.key !== key) throw new Error('its index has changed');
      await copyIn(path.join(entry, 'prefix'), prefix, index.items);
      await utimes(entry, new Date(), new Date()).catch(() => undefined);
      return index.receipt;
    } catch (error) {
      warn(
        `The cached install was damaged (${hasCode(error, 'ENOENT') ? 'a file is gone' : errorMessage(error)}), so it was made again.`,
      );
      await emptyFolder(prefix);
      await this.#drop(entry);
      return undefined;
    }
  }

  /** A cache that cannot be written costs time and nothing else, so that is only a warning. */
  async save(key: string, prefix: string, receipt: Receipt, warn: (text: string) => void): Promise<void> {
    const draft = this.#draft();
    try {
      await mkdir(draft);
      const json = JSON.stringify({ key, receipt, items: await copyOut(prefix, path.join(draft, 'prefix')) });
      await writeFile(path.join(draft, 'index'), `${sha256(json)}\n${json}`);
      await rename(draft, path.join(this.#dir, key));
      await this.#prune();
    } catch (error) {
      // Another run may have saved the same install first.
      if (!existsSync(path.join(this.#dir, key)))
        warn(`This install was not cached: ${errorMessage(error)}.`);
      await removeTree(draft).catch(() => undefined);
    }
  }

  forget(key: string): Promise<void> {
    return this.#drop(path.join(this.#dir, key));
  }

  #draft(): string {
    return path.join(this.#dir, `draft-${randomBytes(8).toString('hex')}`);
  }

  async #drop(entry: string): Promise<void> {
    const aside = this.#draft();
    await rename(entry, aside).then(
      () => removeTree(aside),
      () => undefined,
    );
  }

  async #prune(): Promise<void> {
    const byAge = (await namesIn(this.#dir))
      .map((name) => ({
        name,
        usedAt: statSync(path.join(this.#dir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0,
      }))
      .sort((a, b) => b.usedAt - a.usedAt);
    const stale = [
      ...byAge.filter(({ name }) => /^[0-9a-f]{64}$/.test(name)).slice(ENTRIES_KEPT),
      ...byAge.filter(
        ({ name, usedAt }) => name.startsWith('draft-') && Date.now() - usedAt > ABANDONED_AFTER_MS,
      ),
    ];
    for (const { name } of stale) await this.#drop(path.join(this.#dir, name));
  }
}
