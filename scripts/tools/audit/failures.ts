// Whether shell text that has caught a failure passes it on.
import { doubted, lenient, type Route } from './reach.ts';

const SAID = /(^|\s)#.*|\b(echo|printf)\b("(\\.|[^"\\])*"|'[^']*'|\$\{[^}]*\}|>&|[^;&|\n})'"])*/g;
const FAILS = /\b(exit|return)\b(?!\s+0\b)|(?<![=$\w])(false|die|fail\w*)\b(?!\+?=)/;
const KEEPS = /\w\+?=|\(\(/;
/** A test as a statement of its own fails the script, as `exit` does. */
const ASSERTS = /^\s*(\[\[?|test|\(\() /m;

/** Without comments and messages: `echo "tests failed"` fails nothing. */
export const codeOf = (text: string): string => text.replace(SAID, ' ');

export const mayFail = (text: string): boolean => FAILS.test(codeOf(text)) || ASSERTS.test(codeOf(text));

/** A failure that `text` loses, unless it leaves it for a later step to look at. */
export const lost = (route: Route, why: string, text: string): Route =>
  /GITHUB_(OUTPUT|ENV)/.test(text)
    ? doubted(route, 'its failure is left to a later step')
    : lenient(route, why);

/** The route of a command whose failure goes to `handler`, which may fail at once or keep it for `after`. */
export const handled = (route: Route, why: string, handler: string, after: string): Route =>
  FAILS.test(codeOf(handler)) || (KEEPS.test(codeOf(handler)) && mayFail(after))
    ? route
    : lost(route, why, handler);
