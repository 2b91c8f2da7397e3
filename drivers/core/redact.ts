/** Shorter values would blank out ordinary words, and are no secret anyway. */
export const SHORTEST_SECRET = 6;

/** What base64 makes of these bytes at each of the three alignments, less the characters that neighbours affect. */
export function base64Cores(bytes: Buffer): string[] {
  return [0, 1, 2].flatMap((shift) => {
    const encoded = Buffer.concat([Buffer.alloc(shift), bytes]).toString('base64');
    const core = encoded.slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3));
    return [core, core.replaceAll('+', '-').replaceAll('/', '_')];
  });
}

/** A secret as it is, as a URL or a JSON string would spell it, and each of those in base64 and hex. The longest first. */
export function listSpellings(secret: string): string[] {
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  const texts = [...new Set([secret, encodeURIComponent(secret), inJson(secret), inJson(inJson(secret))])];
  const hex = Buffer.from(secret).toString('hex');
  const all = [...texts, ...texts.flatMap((text) => base64Cores(Buffer.from(text))), hex, hex.toUpperCase()];
  return [...new Set(all)].sort((a, b) => b.length - a.length);
}

function spellingsOfAll(secrets: readonly string[]): string[] {
  return secrets.filter((secret) => secret.length >= SHORTEST_SECRET).flatMap(listSpellings);
}

// For the whole process: a secret must stay out of every message, whoever writes it.
let concealed: string[] = [];

export function conceal(secrets: readonly string[]): void {
  concealed = [...new Set([...concealed, ...spellingsOfAll(secrets)])].sort((a, b) => b.length - a.length);
}

/** Hides the concealed secrets, and these. */
export function redact(text: string, secrets: readonly string[] = []): string {
  return [...concealed, ...spellingsOfAll(secrets)].reduce(
    (shown, spelling) => shown.replaceAll(spelling, '***'),
    text,
  );
}
