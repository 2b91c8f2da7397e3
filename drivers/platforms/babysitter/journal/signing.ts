import { createPublicKey, verify, type KeyObject } from 'node:crypto';
import { UsageError } from '../../../core/errors.ts';
import { readTextIfPresent } from '../../../core/json.ts';
import { eventText, type Fields } from './event.ts';

export interface Signing {
  key: KeyObject;
  /** The event's field that holds the signature, in base64. */
  field: string;
}

export interface SigningSettings {
  publicKey: string;
  field: string;
}

export async function loadSigning(declared?: SigningSettings): Promise<Signing | undefined> {
  if (!declared) return undefined;
  const { publicKey, field } = declared;
  const pem = await readTextIfPresent(publicKey);
  if (pem === undefined) throw new UsageError(`journal.signing.publicKey: there is no file ${publicKey}.`);
  try {
    return { key: createPublicKey(pem), field };
  } catch {
    throw new UsageError(`journal.signing.publicKey: ${publicKey} holds no public key in PEM form.`);
  }
}

/** The signature covers the event without itself and the checksum. */
export function signatureFault(event: Fields, { key, field }: Signing): string | undefined {
  const signature = event[field];
  if (typeof signature !== 'string') return `the event has no ${field}`;
  const signed = Buffer.from(eventText({ ...event, [field]: undefined, checksum: undefined }));
  const digest = key.asymmetricKeyType?.startsWith('ed') ? null : 'sha256';
  return verify(digest, signed, key, Buffer.from(signature, 'base64'))
    ? undefined
    : `the ${field} does not match the public key`;
}
