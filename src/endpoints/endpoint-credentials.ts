import { chainOf, factsOf, presentable, readCertificates, readTrusted } from '../egress/certificates.ts';
import type { ClientCertificate } from '../egress/identity.ts';
import { UnfitPem } from '../egress/pem.ts';
import { readKey } from '../egress/private-key.ts';
import { originOf } from '../egress/target-url.ts';
import { invalid } from '../errors/refusal.ts';
import { listed } from '../input/words.ts';
import type { Keyring } from '../secrets/keyring.ts';
import type { CredentialChange } from './credential-input.ts';
import type { Endpoint } from './endpoint-entities.ts';

type Change = CredentialChange & { url?: string | undefined };
type Columns = Partial<Endpoint>;
/** An endpoint, or all that one is made with. */
type Standing = Columns & Pick<Endpoint, 'url'>;

function required(field: string): never {
  throw invalid(field, `${field} is required.`);
}

function reading<Result>(field: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw error instanceof UnfitPem ? invalid(field, `${field} ${error.message}`) : error;
  }
}

function takeClientCertificate(
  keyring: Keyring,
  given: CredentialChange['clientCertificate'],
  kept: Columns,
): Columns {
  if (given === undefined) return {};
  if (given === null)
    return { certificateSubject: null, certificateExpiresAt: null, sealedClientCertificate: null };
  const certificates = reading('clientCertificate.certificate', () => readCertificates(given.certificate));
  const keptKey = (sealed = kept.sealedClientCertificate): string =>
    sealed ? (JSON.parse(keyring.open(sealed)) as ClientCertificate).key : required('clientCertificate.key');
  const key = reading('clientCertificate.key', () => readKey(given.key ?? keptKey()));
  const chain = reading('clientCertificate.key', () => chainOf(key, certificates));
  const stored = reading('clientCertificate.certificate', () => presentable(key, chain));
  return {
    certificateSubject: factsOf(chain[0]).subject,
    certificateExpiresAt: chain[0].validToDate,
    sealedClientCertificate: keyring.seal(JSON.stringify(stored)),
  };
}

function takeTrusted(keyring: Keyring, given: CredentialChange['trustedCertificate']): Columns {
  if (given === undefined) return {};
  if (given === null) return { trustedCertificates: null, sealedTrustedCertificate: null };
  const certificates = reading('trustedCertificate', () => readTrusted(given));
  return {
    trustedCertificates: certificates.map(factsOf),
    sealedTrustedCertificate: keyring.seal(certificates.join('')),
  };
}

function takeOAuth(keyring: Keyring, given: CredentialChange['oauth2'], kept: Columns): Columns {
  if (given === undefined) return {};
  if (given === null) return { oauth2: null, sealedClientSecret: null };
  const { scopes = kept.oauth2?.scopes, audience = kept.oauth2?.audience, clientSecret } = given;
  return {
    oauth2: {
      tokenUrl: given.tokenUrl ?? kept.oauth2?.tokenUrl ?? required('oauth2.tokenUrl'),
      clientId: given.clientId ?? kept.oauth2?.clientId ?? required('oauth2.clientId'),
      // Providers' docs write several scopes as one text.
      scopes: [...new Set(scopes?.join(' ').match(/\S+/g))],
      audience: audience || null,
      credentialsIn: given.credentialsIn ?? kept.oauth2?.credentialsIn ?? 'header',
    },
    sealedClientSecret: clientSecret
      ? keyring.seal(clientSecret)
      : (kept.sealedClientSecret ?? required('oauth2.clientSecret')),
  };
}

/** Credentials are for the origins that they were given for. Whoever can't read them must not be able to redirect them. */
function refuseRedirection(stored: Endpoint, change: Change): void {
  const { url = stored.url, oauth2, clientCertificate, trustedCertificate } = change;
  const moves = originOf(url) !== originOf(stored.url);
  const tokenOrigin = oauth2?.tokenUrl === undefined ? undefined : originOf(oauth2.tokenUrl);
  const tokenMoves = tokenOrigin !== undefined && tokenOrigin !== originOf(stored.oauth2?.tokenUrl ?? '');
  const needed = [
    {
      field: 'oauth2.clientSecret',
      name: 'the client secret',
      isKept: stored.sealedClientSecret && oauth2 !== null && !oauth2?.clientSecret,
      goesElsewhere: moves || tokenMoves,
    },
    {
      field: 'clientCertificate.key',
      name: 'the client certificate with its key',
      isKept: stored.sealedClientCertificate && clientCertificate !== null && !clientCertificate?.key,
      goesElsewhere: moves || (tokenMoves && tokenOrigin !== originOf(url)),
    },
    {
      field: 'trustedCertificate',
      name: 'the trusted certificate',
      isKept: stored.sealedTrustedCertificate && trustedCertificate === undefined,
      goesElsewhere: moves,
    },
  ].filter(({ isKept, goesElsewhere }) => isKept && goesElsewhere);
  if (!needed[0]) return;
  const names = listed(needed.map(({ name }) => name));
  const cause = moves ? 'The URL moves to another origin' : 'The token URL is at a new origin';
  throw invalid(needed[0].field, `${cause}, so ${names} must be given again, or removed.`);
}

/** Checks the credentials that are given, and seals them. What is left out of one is taken from `stored`. */
export function takeCredentials(keyring: Keyring, change: Change, stored?: Endpoint): Columns {
  if (stored) refuseRedirection(stored, change);
  return {
    ...takeOAuth(keyring, change.oauth2, stored ?? {}),
    ...takeClientCertificate(keyring, change.clientCertificate, stored ?? {}),
    ...takeTrusted(keyring, change.trustedCertificate),
  };
}

/** Refuses credentials that could never take effect on the endpoint as it would be. */
export function checkCredentials(endpoint: Standing, profileHeaders: readonly string[]): void {
  const { url, oauth2, headerNames = [], sealedClientCertificate, sealedTrustedCertificate } = endpoint;
  const isAuthorization = (name: string): boolean => name.toLowerCase() === 'authorization';
  if (oauth2 && headerNames.some(isAuthorization))
    throw invalid(
      `headers.${headerNames.findIndex(isAuthorization)}.name`,
      'The OAuth token goes in the header Authorization, so the endpoint can have only one of the two. Remove the other.',
    );
  if (oauth2 && profileHeaders.some(isAuthorization))
    throw invalid(
      'oauth2',
      'The profile sets the header Authorization itself, so no OAuth token can go in it.',
    );

  const usesTls = [url, oauth2?.tokenUrl ?? ''].some((each) => originOf(each).startsWith('https:'));
  if (usesTls || !(sealedClientCertificate || sealedTrustedCertificate)) return;
  const field = sealedClientCertificate ? 'clientCertificate.certificate' : 'trustedCertificate';
  throw invalid(field, `${field} has no use without TLS. Give the endpoint an https:// URL.`);
}
