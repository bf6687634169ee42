import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';

const IV_BYTES = 12;
const TAG_BYTES = 16;

function idOf(key: Buffer): string {
  return createHmac('sha256', key).update('hookwright key id').digest('hex').slice(0, 12);
}

/** AES-256-GCM. A sealed text is `KEY_ID.BASE64`, where the bytes are the IV, the tag and the ciphertext. */
export class Keyring {
  readonly #keys: Map<string, Buffer>;
  /** Every attempt opens its endpoint's secret, and a sealed text always opens to the same. */
  readonly #opened = new LRUCache<string, string>({
    maxSize: 8 * 2 ** 20,
    sizeCalculation: (text, sealed) => text.length + sealed.length,
    memoMethod: (sealed) => this.#decrypt(sealed),
  });
  /** The id of the first key, which seals. Any key opens. */
  readonly currentId: string;
  readonly ids: string[];

  constructor(keys: readonly Buffer[]) {
    this.#keys = new Map(keys.map((key) => [idOf(key), key]));
    this.ids = [...this.#keys.keys()];
    this.currentId = this.ids[0] ?? '';
  }

  seal(text: string): string {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.#key(this.currentId), iv);
    const ciphertext = Buffer.concat([cipher.update(text), cipher.final()]);
    return `${this.currentId}.${Buffer.concat([iv, cipher.getAuthTag(), ciphertext]).toString('base64')}`;
  }

  open(sealed: string): string {
    return this.#opened.memo(sealed);
  }

  #decrypt(sealed: string): string {
    const [id = '', base64 = ''] = sealed.split('.');
    const bytes = Buffer.from(base64, 'base64');
    const iv = bytes.subarray(0, IV_BYTES);
    const decipher = createDecipheriv('aes-256-gcm', this.#key(id), iv, { authTagLength: TAG_BYTES });
    decipher.setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
    const ciphertext = bytes.subarray(IV_BYTES + TAG_BYTES);
    return Buffer.concat([decipher.update(ciphertext), decipher.final()]).toString();
  }

  #key(id: string): Buffer {
    const key = this.#keys.get(id);
    if (!key) throw new Error(`ENCRYPTION_KEY lacks a key that this database's secrets are encrypted with`);
    return key;
  }
}
