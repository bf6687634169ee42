import type { SchemeDefinition } from '../profiles/definition.ts';
import type { Place, SenderDefinition } from './definition.ts';
import { OWN_SCHEME_LABEL } from './definition.ts';

/** A sender as a tenant describes it. It has `headers` and `signature`, or `token`, or `basic`. */
export interface OwnScheme {
  headers?: SchemeDefinition['headers'] | undefined;
  signature?: SchemeDefinition['signature'] | undefined;
  separator?: string | undefined;
  token?: { header: string } | undefined;
  basic?: true | undefined;
  id?: Place | undefined;
  type?: Place | undefined;
  forward?: readonly string[] | undefined;
}

export const kindOf = ({ token, basic }: OwnScheme): 'signature' | 'token' | 'basic' =>
  token ? 'token' : basic ? 'basic' : 'signature';

function proofsOf({ headers = {}, signature, separator, token }: OwnScheme): SenderDefinition['proofs'] {
  if (signature) return { signature: { headers, signature, separator } };
  if (!token) return { basic: { basic: true } };
  // A sender's form asks for the token alone, and the sender then writes the word before it.
  return token.header.toLowerCase() === 'authorization'
    ? { token: { token }, bearer: { token: { ...token, prefix: 'Bearer ' } } }
    : { token: { token } };
}

export function definitionOfScheme(scheme: OwnScheme): SenderDefinition {
  const { id, type, forward } = scheme;
  return {
    label: OWN_SCHEME_LABEL,
    proofs: proofsOf(scheme),
    id: id ? [id] : [],
    type: type ? [type] : [],
    forward: forward ?? [],
  };
}
