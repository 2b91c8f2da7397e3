// Writes the commands of a case as a shell script that needs nothing of this framework but, for a crash, the probe.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { parseJson } from '../core/json.ts';
import { PROCESS_FILE } from './drive.ts';
import type { Command, WatchedSandbox } from './watched-sandbox.ts';

/** The name of the probe's copy beside the scripts. */
export const PROBE_COPY = 'probe.mjs';

/** An argument this long that an earlier reply holds is an id, which will differ next time. */
const SHORTEST_ID = 8;

const quote = (text: string): string =>
  /^[\w@%+=:,./#-]+$/.test(text) && !text.startsWith('#') ? text : `'${text.replaceAll("'", `'\\''`)}'`;

/** The JavaScript path at which a JSON value holds this text. */
function findPath(value: unknown, text: string): string | undefined {
  if (value === text) return '';
  for (const [key, member] of typeof value === 'object' && value ? Object.entries(value) : []) {
    const rest = findPath(member, text);
    if (rest !== undefined)
      return (
        (/^[a-z]\w*$/i.test(key) ? `.${key}` : `[${/^\d+$/.test(key) ? key : JSON.stringify(key)}]`) + rest
      );
  }
  return undefined;
}

function writeContent(content: string): string {
  const parsed = parseJson(content, z.unknown());
  const [before = '', sign, after = ''] = (parsed.ok ? JSON.stringify(parsed.value) : content).split(
    /(\w)\1{999,}/,
  );
  if (!sign) return `printf '%s\\n' ${quote(before)}`;
  const length = content.trim().length - before.length - after.length;
  return `{ printf %s ${quote(before)}; head -c ${length} /dev/zero | tr '\\0' ${sign}; printf %s ${quote(after)}; }`;
}

export function writeScript({ root, project, scratch, commands }: WatchedSandbox, source: string): string {
  const lines: string[] = [];
  const replies = commands
    .map(({ stdout = '' }) => parseJson(stdout, z.unknown()))
    .map((one) => one.ok && one.value);
  /** The shell's word for each argument that has needed one. */
  const words = new Map<string, string>();
  let [ids, files] = [0, 0];

  const findId = (text: string, index: number): string | undefined => {
    const isGiven = (place: number): boolean =>
      commands.slice(0, place + 1).some(({ argv }) => argv.includes(text));
    const from = replies.findIndex(
      (reply, place) => place < index && !isGiven(place) && findPath(reply, text) !== undefined,
    );
    if (from < 0 || text.length < SHORTEST_ID) return undefined;
    const read = `require("../scratch/reply${from + 1}.json")${findPath(replies[from], text) ?? ''}`;
    lines.push(`id${++ids}=$(node -p ${quote(read)})`);
    return `"$id${ids}"`;
  };
  const toWord = (text: string, index: number): string => {
    if (text.startsWith(scratch) && existsSync(text)) {
      const word = `"$root/scratch/value${++files}.json"`;
      lines.push(`${writeContent(readFileSync(text, 'utf8'))} >${word}`);
      return word;
    }
    const inside = text.slice(root.length).replaceAll('\\', '/');
    const isFixed = text.startsWith(root) && /^[\w./ -]*$/.test(inside) && !/\w*\d\w{7,}/.test(inside);
    return isFixed
      ? `"$root${inside}"`
      : (findId(text, index) ?? (text.startsWith(root) ? `"$root"${quote(inside)}` : quote(text)));
  };
  const toLine = (
    { argv: [bin, ...args], cwd = project, probe, killAfterMs }: Command,
    index: number,
  ): string => {
    for (const text of args) if (!words.has(text)) words.set(text, toWord(text, index));
    return [
      ...(cwd === project ? [] : [`cd ${toWord(cwd, index)} &&`]),
      ...(probe && probe !== 'watch' ? [`E2E_PROBE=${quote(probe)} NODE_OPTIONS=$probe`] : []),
      ...(killAfterMs === undefined ? [] : [`timeout -s KILL ${killAfterMs / 1000}`]),
      quote(path.parse(bin).name),
      ...args.map((text) => words.get(text)),
      `| tee ../scratch/reply${index + 1}.json`,
    ].join(' ');
  };

  const waiting: string[] = [];
  commands.forEach((command, index) => {
    const line = toLine(command, index);
    if (command.together) waiting.push(`${line} &`);
    else lines.push(...(waiting.length > 0 ? [...waiting.splice(0), line, 'wait'] : [line]));
  });
  const probe = [
    `# ${PROBE_COPY} lies beside this script. It kills, fails or pauses a command at one of its writes.`,
    `cp "$(dirname "$0")/${PROBE_COPY}" "$root/scratch"`,
    `export E2E_PROBE_ROOT="$root"`,
    `probe="--import=\\"$root/scratch/${PROBE_COPY}\\""`,
  ];
  return `${[
    '#!/bin/sh',
    "# Run it with the platform's commands on PATH. It works in a new temp folder.",
    'root=$(cd "$(mktemp -d)" && pwd -P) || exit',
    'mkdir "$root/project" "$root/home" "$root/tmp" "$root/scratch"',
    ...(lines.some((line) => line.includes('=$probe')) ? probe : []),
    'export HOME="$root/home" TMPDIR="$root/tmp"',
    'cd "$root/project" || exit',
    `cat >${PROCESS_FILE} <<'END'\n${source.trimEnd()}\nEND`,
    ...lines,
    'find "$root/project" -type f | sort',
  ].join('\n')}\n`;
}
