import type { SavedEndpoint } from '../../../src/endpoints/create-endpoint.ts';
import type { Endpoint } from '../../../src/endpoints/endpoint-entities.ts';
import { endpointChange } from '../../../src/endpoints/endpoint-input.ts';
import { NO_SECRET_OF_ITS_OWN } from '../../../src/endpoints/endpoint-secret.ts';
import { findEndpoint } from '../../../src/endpoints/find-endpoints.ts';
import { updateEndpoint } from '../../../src/endpoints/update-endpoint.ts';
import { conflict } from '../../../src/errors/refusal.ts';
import { ifAhead } from '../../../src/input/time.ts';
import { type ProfileServices, requireProfile } from '../../../src/operator-profiles/find-profiles.ts';
import type { Flash } from '../../../src/portal/flash.ts';
import { input, select } from '../forms/controls.ts';
import { asBody } from '../forms/form.ts';
import { formPage } from '../forms/form-page.ts';
import { NUMBER } from '../forms/kinds.ts';
import { type Page, READ_WRITE } from '../page.ts';
import { banner } from '../ui/parts.ts';
import { exactly } from '../ui/times.ts';
import { overlapBanner } from '../words/endpoint-words.ts';
import { namedEndpoint } from './endpoint-parts.ts';

/** For a secret that is new, or is asked for again. In place of a private key it shows the public one. */
export async function secretFlash(
  services: ProfileServices,
  text: string,
  { endpoint: { profile, publicKey }, secret }: SavedEndpoint,
): Promise<Flash> {
  if (publicKey)
    return {
      text,
      secret: {
        label: 'the public key',
        value: publicKey,
        advice: 'Your server checks signatures with this public key.',
      },
    };
  if (secret === undefined) return { text };
  const advice = (await requireProfile(services, profile)).definition.secretIsToken
    ? 'Your server checks signatures with this token.'
    : "Copy the signing secret to your server now. It can't be shown again.";
  return { text, secret: { label: 'the signing secret', value: secret, advice } };
}

/** Behind a source, it has neither a secret nor a profile of its own. */
const ownProfile = (services: ProfileServices, { sealedSecret, profile }: Endpoint) =>
  sealedSecret ? requireProfile(services, profile) : undefined;

const overlapOf = ({ previousSecretUntil }: Endpoint): Date | null => ifAhead(previousSecretUntil);

export const endpointSecretPages: Page[] = [
  formPage({ path: '/endpoints/:id/rotate', section: 'Webhooks', needs: READ_WRITE }, async (visit) => {
    const { endpoint, href, up } = await namedEndpoint(visit);
    const { scheme, definition } = (await ownProfile(visit.services, endpoint)) ?? {};
    const overlapsSecrets = scheme?.overlapsSecrets;
    const overlap = overlapOf(endpoint);
    const running = overlap && overlapBanner(overlap);
    return {
      title: 'Rotate the secret',
      up,
      closed: !endpoint.sealedSecret && NO_SECRET_OF_ITS_OWN,
      fields: [
        running && banner(running.tone, running.title, 'Rotating again ends that at once.'),
        banner(
          'warn',
          'Requests are signed with the new secret at once',
          `That includes retries. ${overlapsSecrets ? 'Unless the old secret signs too, your' : 'Your'} server can check them only once it has the new one.`,
        ),
        !definition?.secretIsToken &&
          !endpoint.publicKey &&
          input({
            name: 'secret',
            label: 'Your own secret',
            type: 'secret',
            optional: true,
            hint: 'To leave no gap, load it on your server first. Otherwise we make one.',
          }),
        overlapsSecrets &&
          select(
            {
              name: 'overlapSeconds',
              label: 'Sign with the old secret too',
              subject: 'The overlap',
              kind: NUMBER,
            },
            [
              ['', 'No'],
              ['3600', 'For an hour'],
              ['86400', 'For a day'],
              ['604800', 'For a week'],
            ],
          ),
      ],
      submit: 'Rotate secret',
      anyway: 'Rotate anyway',
      async save(values) {
        // Asked under the change's lock, since a colleague may be rotating too.
        visit.context.precondition = async (db) => {
          const until = overlapOf(await findEndpoint(db, visit.tenant, endpoint.id));
          if (until)
            visit.form.askFirst(
              'overlapSeconds',
              `The secret before the last rotation still signs, until ${exactly(until)}. Rotating again ends that now, so a server that has only that secret will refuse requests.`,
            );
        };
        const { body } = asBody(endpointChange, { ...values, rotateSecret: true });
        const saved = await updateEndpoint(visit.context, endpoint.id, { ...body, filter: undefined });
        return { to: href, flash: await secretFlash(visit.services, 'Secret rotated', saved) };
      },
    };
  }),
  {
    path: '/endpoints/:id/token',
    section: 'Webhooks',
    needs: READ_WRITE,
    repeatable: true,
    async submit(visit) {
      const { endpoint, href } = await namedEndpoint(visit);
      const { definition } = (await ownProfile(visit.services, endpoint)) ?? {};
      if (!definition?.secretIsToken || !endpoint.sealedSecret)
        throw conflict(
          'secret_shown_once',
          "This endpoint's secret can't be shown again. Rotate it to get a new one.",
        );
      const secret = visit.services.keyring.open(endpoint.sealedSecret);
      return { to: href, flash: await secretFlash(visit.services, 'Token', { endpoint, secret }) };
    },
  },
];
