import { randomBytes } from 'node:crypto';

/** The custom header of the flaky endpoints. */
export const API_KEY = { name: 'x-api-key', value: newSecret() };

/** Every secret of a run comes from here, tokens too, so that it can be told wherever it turns up. */
export function newSecret(): string {
  return `whsec_${randomBytes(32).toString('base64')}`;
}

export function hasSecret(text: string | Buffer | null): boolean {
  return text?.includes('whsec_') ?? false;
}
