/** Shorter values would blank out ordinary words, and are no secret anyway. */
const SHORTEST = 6;

/** Hides secrets as they are, and as a URL or a JSON string would spell them. */
export function redact(text: string, secrets: readonly string[]): string {
  return secrets
    .filter((secret) => secret.length >= SHORTEST)
    .flatMap((secret) => [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)])
    .sort((a, b) => b.length - a.length)
    .reduce((shown, spelling) => shown.replaceAll(spelling, '***'), text);
}
