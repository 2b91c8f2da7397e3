// A job is a folder with one JSON Lines file.
import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

/**
 * @typedef {{ text?: string, approved?: boolean }} Answer
 * @typedef {{ name?: string, file?: string, topics?: string[] }} Inputs
 * @typedef {object} Fields
 * @property {string} [flow]
 * @property {Inputs} [inputs]
 * @property {string} [ask] The id of a question.
 * @property {'bot' | 'person'} [who]
 * @property {string} [text]
 * @property {Answer} [answer]
 * @property {unknown} [result]
 * @typedef {Fields & { n: number, what: string, at: string }} Line
 */

/** @type {(text: string) => unknown} */
export const parse = JSON.parse;

/** @param {string} dir */
export function readLog(dir) {
  const lines = readFileSync(path.join(dir, 'log.jsonl'), 'utf8').split('\n').slice(0, -1);
  return lines.map((line) => /** @type {Line} */ (parse(line)));
}

/**
 * @param {string} dir
 * @param {string} what
 * @param {Fields} fields
 */
export function append(dir, what, fields) {
  mkdirSync(dir, { recursive: true });
  const n = what === 'begun' ? 1 : readLog(dir).length + 1;
  const line = { n, what, at: new Date().toISOString(), ...fields };
  appendFileSync(path.join(dir, 'log.jsonl'), `${JSON.stringify(line)}\n`);
}

/**
 * The questions that are still open.
 * @param {Line[]} log
 */
export function todo(log) {
  return log.filter(
    ({ what, ask }) => what === 'asked' && log.filter((line) => line.ask === ask).length === 1,
  );
}

/** @param {Line[]} log */
export function stateOf(log) {
  const last = log.at(-1)?.what;
  if (last === 'done' || last === 'broken') return last;
  return todo(log).length > 0 ? 'blocked' : 'idle';
}
