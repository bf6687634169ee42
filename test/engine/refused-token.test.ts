import { randomBytes } from 'node:crypto';
import { test } from 'vitest';
import { AccessTokens } from '../../src/engine/attempt/access-tokens.ts';
import { claimedEndpointOf } from '../../src/engine/attempt/claimed-endpoint.ts';
import { makeAttempt } from '../../src/engine/attempt/make-attempt.ts';
import { Keyring } from '../../src/secrets/keyring.ts';
import { dnsError, httpReceiver, loopbackClient } from '../egress/support/loopback.ts';

test('a request that got a 401 is still for the log, if trouble of our own ends the attempt after it', async (context) => {
  const receiver = await httpReceiver(context, (response) => response.writeHead(401).end());
  const tokenServer = await httpReceiver(context, (response) => response.end('{"access_token":"token"}'));
  const resolve = async () => {
    if (receiver.requests.length > 0) throw dnsError('ECONNREFUSED');
    return ['127.0.0.1'];
  };
  const keyring = new Keyring([randomBytes(32)]);
  const tools = {
    keyring,
    egress: loopbackClient(context, { resolve }).client,
    tokens: new AccessTokens(),
    settings: {},
  };
  const oauth2 = {
    tokenUrl: `http://tokens.test:${tokenServer.port}`,
    clientId: 'a',
    scopes: [],
    credentialsIn: 'header',
  };
  const claim = {
    endpoint: claimedEndpointOf(
      JSON.stringify({
        ...{
          url: receiver.url,
          profile: 'custas',
          sealedSecret: keyring.seal('secret'),
          allowPrivateTargets: [],
        },
        ...{ contentType: null, operatorName: null, timeoutMs: 100_000, longestMs: 0 },
      }),
    ),
    ...{
      eventId: 'e',
      type: 'a.b',
      occurredAt: 0,
      data: '{}',
      transform: null,
    },
    ...{ attemptCount: 0, ownTroubles: 0, leaseEndsAt: Infinity },
    credentials: JSON.stringify([oauth2, keyring.seal('client secret'), null, null]),
  };
  context.expect(await makeAttempt(tools, claim)).toMatchObject({
    outcome: 'released',
    error: context.expect.stringContaining('DNS'),
    refused: { status: 401, number: 1, request: { template: context.expect.anything() } },
  });
});
