import {
  createHmac,
  createPrivateKey,
  createPublicKey,
  type KeyObject,
  sign,
  timingSafeEqual,
  verify,
} from 'node:crypto';
import type { KeyForm, SignatureDefinition } from './definition.ts';

/** What is signed, in pieces, so that a large body isn't copied. */
export type Message = readonly (string | Uint8Array)[];

/** The arithmetic of a scheme, and the secrets that it takes. Signatures are text, in the scheme's encoding. */
export interface Algorithm {
  sign(secret: string, message: Message): string;
  /** Whether one of the signatures is right. `key` is the secret, or for ed25519 the public key. */
  accepts(key: string, message: Message, signatures: readonly string[]): boolean;
  /** Why it can't sign with this. */
  refuseSecret(secret: string): string | undefined;
  /** Why it can't verify with this. */
  refuseKey(key: string): string | undefined;
  /** Writes `SECRET_BYTES` that nobody can guess as a secret that it takes. */
  secretOf(bytes: Buffer, form?: KeyForm): string;
  /** Only where the secret is private, and receivers have this in its place. */
  publicKeyOf?(secret: string): string;
}

const WRITTEN = {
  base64: /^(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{4}|[A-Za-z\d+/]{3}=?|[A-Za-z\d+/]{2}(?:==)?)$/,
  hex: /^(?:[\da-f]{2})+$/i,
};

/** Node skips what it can't decode, which could leave a short or empty key that anyone can sign with. */
function decode(text: string, form: 'base64' | 'hex'): Buffer | undefined {
  return WRITTEN[form].test(text) ? Buffer.from(text, form) : undefined;
}

function readable<Key>(key: Key | undefined): Key {
  if (key === undefined) throw new Error("The secret is not in the form that the profile's signature reads.");
  return key;
}

export const SECRET_BYTES = 32;

/** A receiver that decodes its secret may know nothing of a prefix. */
export const sharedSecretOf = (bytes: Buffer, form: KeyForm): string =>
  form === 'text' ? `whsec_${bytes.toString('base64')}` : bytes.toString(form);

function hmac({ algorithm, key: form = 'text', encoding }: SignatureDefinition): Algorithm {
  const hash = algorithm.replace('hmac-', '');
  const keyOf = (secret: string): string | Buffer | undefined =>
    form === 'text' ? secret : decode(secret.replace(/^whsec_/, ''), form);
  const refuseSecret = (secret: string): string | undefined =>
    keyOf(secret) ? undefined : `secret must be ${form}, with or without whsec_ before it.`;

  function signWith(secret: string, message: Message): string {
    const mac = createHmac(hash, readable(keyOf(secret)));
    for (const piece of message) mac.update(piece);
    return mac.digest(encoding);
  }

  return {
    sign: signWith,
    accepts(secret, message, signatures) {
      const right = Buffer.from(signWith(secret, message));
      return signatures
        .map((signature) => Buffer.from(encoding === 'hex' ? signature.toLowerCase() : signature))
        .some((given) => given.length === right.length && timingSafeEqual(given, right));
    },
    refuseSecret,
    refuseKey: refuseSecret,
    secretOf: (bytes, written = form) => sharedSecretOf(bytes, written),
  };
}

const KEY_BYTES = 32;
/** What goes before a key's bytes in PKCS #8 and in SPKI (RFC 8410). */
const PRIVATE_DER = Buffer.from('302e020100300506032b657004220420', 'hex');
const PUBLIC_DER = Buffer.from('302a300506032b6570032100', 'hex');

const publicBytesOf = (key: KeyObject): Buffer =>
  createPublicKey(key).export({ format: 'der', type: 'spki' }).subarray(-KEY_BYTES);

function ed25519({ key: form, encoding }: SignatureDefinition): Algorithm {
  /** A key's bytes: from PEM, after its Standard Webhooks prefix, or bare. */
  function bytesOf(text: string, prefix: RegExp, head: Buffer): Buffer | undefined {
    const bare = text.replace(prefix, '').replace(/-----[A-Z ]+-----|\s/g, '');
    const bytes = decode(bare, form === 'hex' && WRITTEN.hex.test(bare) ? 'hex' : 'base64');
    return bytes && head.equals(bytes.subarray(0, head.length)) ? bytes.subarray(head.length) : bytes;
  }
  function privateKey(secret: string): KeyObject | undefined {
    const bytes = bytesOf(secret, /^whsk_/, PRIVATE_DER);
    if (!bytes || bytes.length < KEY_BYTES) return undefined;
    const der = Buffer.concat([PRIVATE_DER, bytes.subarray(0, KEY_BYTES)]);
    const key = createPrivateKey({ key: der, format: 'der', type: 'pkcs8' });
    // libsodium writes the public half after it.
    return bytes.length === KEY_BYTES || publicBytesOf(key).equals(bytes.subarray(KEY_BYTES))
      ? key
      : undefined;
  }
  function publicKey(text: string): KeyObject | undefined {
    const bytes = bytesOf(text, /^whpk_/, PUBLIC_DER);
    if (bytes?.length !== KEY_BYTES) return undefined;
    return createPublicKey({ key: Buffer.concat([PUBLIC_DER, bytes]), format: 'der', type: 'spki' });
  }
  const joined = (message: Message): Buffer =>
    Buffer.concat(message.map((piece) => (typeof piece === 'string' ? Buffer.from(piece) : piece)));
  const written = `in PEM or ${form === 'hex' ? 'hex' : 'base64'}`;

  return {
    sign: (secret, message) => sign(null, joined(message), readable(privateKey(secret))).toString(encoding),
    accepts(text, message, signatures) {
      const key = readable(publicKey(text));
      const bytes = joined(message);
      return signatures.some((signature) =>
        verify(null, bytes, key, decode(signature, encoding) ?? Buffer.of()),
      );
    },
    refuseSecret: (secret) =>
      privateKey(secret)
        ? undefined
        : `secret must be an Ed25519 private key: whsk_ and base64, or ${written}.`,
    refuseKey: (key) =>
      publicKey(key)
        ? undefined
        : `secret must be the endpoint's public key: whpk_ and base64, or ${written}.`,
    secretOf: (bytes) => `whsk_${bytes.toString('base64')}`,
    publicKeyOf: (secret) => `whpk_${publicBytesOf(readable(privateKey(secret))).toString('base64')}`,
  };
}

export function algorithmOf(definition: SignatureDefinition): Algorithm {
  return definition.algorithm === 'ed25519' ? ed25519(definition) : hmac(definition);
}
