import type { Receipt } from '../mock/control.ts';
import { CheckFailure, type Problem } from '../../core/errors.ts';
import { excerpt } from '../../core/text.ts';

type Trouble = Pick<Extract<Receipt, { type: 'error' }>, 'code' | 'message' | 'data'>;

/** Harnesses agree on no code for these, and some give only the provider's words. The first that matches counts. */
const SIGNS: [Problem['class'], RegExp, string][] = [
  [
    'auth-expired',
    /invalid_grant|refresh.token\W.*\b(used|reused|expired|revoked|invalid)|refresh_token_|could not be refreshed/i,
    'Log in again, and store the new login. A refresh token works once, so use that login nowhere else.',
  ],
  [
    'auth-expired',
    /^-32000 |\b401\b|authentication.(failed|required|error)|unauthori[sz]ed|(invalid|incorrect|missing)\W+(x-)?api.?key|api key not valid|token (has )?expired|not (logged|signed) in/i,
    'Renew the credential.',
  ],
  [
    'quota-exhausted',
    /\b429\b|rate.?limit|quota|usage.?limit|credit balance|billing.error|too many requests|resource.?exhausted/i,
    "Wait for the account's limit to reset, or raise it.",
  ],
  [
    'infra-flake',
    /\b(50[0234]|529)\b|overloaded|ECONN[A-Z]+|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|connection (error|refused|reset)|stream disconnected|fetch failed/i,
    'Run it again once the provider can be reached.',
  ],
];

export function classify({ code, message, data }: Trouble): Pick<Problem, 'class' | 'fix'> {
  // A stack trace has line numbers that read like a status.
  const text = `${code ?? ''} ${message} ${JSON.stringify(data ?? '')}`.replace(/:\d+:\d+/g, '');
  const [cause, , fix] = SIGNS.find(([, sign]) => sign.test(text)) ?? [];
  return { class: cause, fix };
}

/** A real harness's own failure, if its receipts show one. What it says in a healthy turn is never judged. */
export function harnessFailure(title: string, receipts: readonly Receipt[]): CheckFailure | undefined {
  const trouble = receipts.find((receipt) => receipt.type === 'error');
  if (!trouble) return undefined;
  const { code, message, data } = trouble;
  const seen = [
    code === undefined ? '' : `error ${code}`,
    data ? excerpt(JSON.stringify(data), 400, false) : '',
  ]
    .filter(Boolean)
    .join(' ');
  return new CheckFailure(`${title} failed its turn: ${excerpt(message, 300)}.`, {
    ...classify(trouble),
    seen: seen || undefined,
  });
}

export function protocolWarnings(receipts: readonly Receipt[], title = 'The agent'): string[] {
  const faults = receipts.flatMap((receipt) => (receipt.type === 'warning' ? [receipt.message] : []));
  return [...new Set(faults)].map((fault) => `${title} broke the ACP protocol: it sent ${fault}.`);
}
