import type { Branding } from '../branding/branding.ts';
import { isHidden } from '../branding/hidden-pages.ts';
import { probingOf, THRESHOLDS } from '../engine/engine.ts';
import { hoursInWords } from '../sources/business-hours.ts';
import { identify, nameOf, oneLine, shownTime } from './mail-words.ts';
import type { Message } from './mailer.ts';
import type {
  CertificateState,
  EndpointState,
  MailKind,
  MissedState,
  NamedEndpoint,
  Situation,
  SourceState,
} from './situation.ts';

type Paragraph = string | false | null;

const CHECK_RECEIVER = 'Check that the receiver answers at once, with a 2xx status.';

/** Its readers have the portal, and may have no API key. */
export function writeMail(kind: MailKind, situation: Situation, branding: Branding): Message {
  const { organization, environment } = situation;
  const [headline, ...paragraphs] = about(kind, situation, branding);
  const senderName = branding.name && oneLine(branding.name);
  const footer = `You get this mail because your address is listed for the webhook alerts of ${oneLine(organization)} (${environment})${senderName ? ` at ${senderName}` : ''}.`;
  return {
    senderName,
    subject: `[${oneLine(organization, 60)}, ${environment}] ${headline}`,
    text: `${[`${headline}.`, ...paragraphs, footer].filter(Boolean).join('\n\n')}\n`,
  };
}

/** The headline, and then the paragraphs. */
function about(kind: MailKind, situation: Situation, branding: Branding): Paragraph[] {
  const { subject, now } = situation;
  switch (subject.kind) {
    case 'endpoint':
      return aboutEndpoint(kind, subject, situation);
    case 'source':
      return aboutSilence(subject, branding);
    case 'missed':
      return aboutExpiry(subject, now);
    case 'certificate':
      return aboutCertificate(subject, now);
  }
}

function aboutEndpoint(
  kind: MailKind,
  endpoint: EndpointState,
  { incidentOpen, now }: Situation,
): Paragraph[] {
  const { isActive, abandoned, lastError, disabledAt, disabledReason } = endpoint;
  const stateIfOn = kind === 'well' ? 'is well again' : 'has abandoned deliveries';
  const probing = probingOf(endpoint, new Date(now));
  const mustRecover = !isActive || abandoned > 0 || endpoint.hasMissed;
  return [
    `The ${nameOf(endpoint)} ${isActive ? stateIfOn : 'is switched off'}`,
    identify(endpoint),
    !incidentOpen && 'It has accepted a delivery since the trouble.',
    disabledAt &&
      `It has been off since ${shownTime(disabledAt)}. ${disabledReason} Events that it misses meanwhile can be recovered until they expire.`,
    abandoned > 0 &&
      `${abandoned === THRESHOLDS.MOST_EXHAUSTED_COUNTED ? 'At least ' : ''}${
        abandoned === 1
          ? '1 delivery ran out of attempts and is'
          : `${abandoned} deliveries ran out of attempts and are`
      } still abandoned.`,
    kind === 'trouble' && lastError && `The last error: ${oneLine(lastError)}`,
    !isActive &&
      (probing
        ? `Until ${shownTime(probing.until)} we keep trying it now and then. If it accepts a delivery, it is switched on and sent what it has missed since its last success.`
        : 'We are not trying it again by ourselves.'),
    whyNothingIsSent(endpoint),
    ...(mustRecover
      ? howToRecover(endpoint, incidentOpen && CHECK_RECEIVER)
      : ['There is nothing for you to do.']),
  ];
}

function aboutExpiry(endpoint: MissedState, now: string): Paragraph[] {
  const { isActive, ordered, missed, expiresAt, expired } = endpoint;
  const isOverdue = Date.parse(expiresAt) <= Date.parse(now);
  return [
    `Events that the ${nameOf(endpoint)} missed are about to expire`,
    identify(endpoint),
    `It missed ${missed === 1 ? '1 event' : `${missed} events`} while it was off. ${
      isActive
        ? 'It is on again, but that alone does not send what it missed.'
        : `It is switched off now${ordered ? '' : ', so it misses new events too'}.`
    }`,
    `${missed === 1 ? 'That event' : 'The oldest'} ${
      isOverdue
        ? `was to be kept until ${shownTime(expiresAt)}, and may go at any moment`
        : `expires at ${shownTime(expiresAt)}`
    }. An event that has been removed can no longer be sent.`,
    expired > 0 &&
      `${expired === 1 ? '1 other missed event has' : `${expired} other missed events have`} been removed already.`,
    endpoint.isKustomerWebhook &&
      'If you manage it at /v1/outbound-webhooks, no call there recovers: setting "enabled" to true does not send what it missed.',
    whyNothingIsSent(endpoint),
    ...howToRecover(endpoint, CHECK_RECEIVER),
    'If you do not need what it missed, there is nothing for you to do.',
  ];
}

function aboutCertificate(endpoint: CertificateState, now: string): string[] {
  const { certificateSubject, expiresAt } = endpoint;
  const isOver = Date.parse(expiresAt) <= Date.parse(now);
  return [
    `The client certificate of the ${nameOf(endpoint)} ${isOver ? 'has expired' : 'is about to expire'}`,
    `${identify(endpoint)}\nCertificate: ${oneLine(certificateSubject)}`,
    `It ${isOver ? 'expired' : 'expires'} at ${shownTime(expiresAt)}. From then on a server that checks it refuses every delivery, and enough failures switch the endpoint off.`,
    'To renew it:',
    [
      '1. Get a new certificate from an authority that the receiver trusts.',
      '2. Open the webhook portal, choose this endpoint, and press "Edit".',
      '3. Under "Mutual TLS", enter the certificate and its key. The next attempt uses them.',
    ].join('\n'),
    'This is the only mail about this certificate.',
  ];
}

function whyNothingIsSent({ paused, suspended }: NamedEndpoint): Paragraph {
  if (suspended) return 'Your account is suspended, and nothing is sent for as long as it is.';
  return (
    paused && 'It is paused, and nothing is sent until someone presses "Resume" on its page in the portal.'
  );
}

function howToRecover({ isActive }: NamedEndpoint, firstStep: Paragraph): string[] {
  const steps = [
    firstStep,
    'Open the webhook portal, and choose this endpoint.',
    `Press "${isActive ? 'Recover events' : 'Switch on and recover'}". That queues what it missed and what ran out of attempts. Nothing that was delivered is sent again.`,
  ].filter(Boolean);
  return ['To recover:', steps.map((step, index) => `${index + 1}. ${step}`).join('\n')];
}

function aboutSilence(source: SourceState, branding: Branding): Paragraph[] {
  const { id, name, silentSince, expectEventsEvery, hasSecret, refusedReason } = source;
  return [
    `The webhook source "${oneLine(name, 60)}" is silent`,
    `Source: ${id}`,
    `It has kept no request since ${shownTime(silentSince)}, and events are expected every ${expectEventsEvery} s.`,
    source.expectEventsDuring && `Only these hours count: ${hoursInWords(source.expectEventsDuring)}.`,
    !hasSecret && "The source has no secret yet, so it can't verify anything. Give it the sender's secret.",
    refusedReason && `Requests have come, and were refused: ${oneLine(refusedReason)}`,
    "To recover, check that the webhook is still switched on at the sender, and that it has this source's URL and secret.",
    !isHidden(branding, '/sources') &&
      'If the silence is expected, open this source in the webhook portal, press "Edit", and clear "Alert if silent for".',
  ];
}
