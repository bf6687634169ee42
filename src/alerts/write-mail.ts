import { originOf } from '../egress/target-url.ts';
import type { Message } from './mailer.ts';
import type { EndpointState, MailKind, Situation, SourceState } from './situation.ts';

type Paragraph = string | false | null;

/** `apiUrl` is the base of the commands. */
export function writeMail(kind: MailKind, situation: Situation, apiUrl: string): Message {
  const { subject, organization, environment, incidentOpen } = situation;
  const [headline, ...paragraphs] =
    subject.kind === 'source'
      ? aboutSilence(subject, apiUrl)
      : aboutEndpoint(kind, subject, incidentOpen, apiUrl);
  const footer = `You get this mail because your address is listed for the webhook alerts of ${oneLine(organization)} (${environment}).`;
  return {
    subject: `[${oneLine(organization, 60)}, ${environment}] ${headline}`,
    text: `${[`${headline}.`, ...paragraphs, footer].filter(Boolean).join('\n\n')}\n`,
  };
}

function aboutEndpoint(
  kind: MailKind,
  endpoint: EndpointState,
  incidentOpen: boolean,
  apiUrl: string,
): Paragraph[] {
  const { id, description, isActive, abandoned, lastError, probedUntil, disabledAt, disabledReason } =
    endpoint;
  const origin = originOf(endpoint.url);
  const path = `${apiUrl}/v1/webhook-endpoints/${id}`;
  const state = isActive ? 'has abandoned deliveries' : 'is switched off';
  const mustRecover = !isActive || abandoned > 0 || endpoint.hasMissed;
  const steps = [
    incidentOpen && 'Mend the receiver, so that it answers with a 2xx status within 10 seconds.',
    !isActive && `Switch the endpoint on:\n\n${curl('PATCH', path, '{"isActive":true}')}`,
    `Send what it missed or abandoned. Nothing that was delivered is sent again:\n\n${curl('POST', `${path}/recover`, '{}')}`,
  ].filter(Boolean);
  return [
    `The webhook endpoint at ${origin} ${kind === 'well' ? 'is well again' : state}`,
    `Endpoint: ${id}${endpoint.name ? `\nName: ${oneLine(endpoint.name)}` : ''}${description ? `\nDescription: ${oneLine(description)}` : ''}`,
    !incidentOpen && 'It has accepted a delivery since the trouble.',
    disabledAt &&
      `It was switched off at ${shownTime(disabledAt)}. ${disabledReason} Events are kept for it while it is off.`,
    abandoned > 0 &&
      `${abandoned === 1 ? '1 delivery ran out of attempts and is' : `${abandoned} deliveries ran out of attempts and are`} still abandoned.`,
    kind === 'trouble' && lastError && `The last error: ${oneLine(lastError)}`,
    probedUntil &&
      `Until ${shownTime(probedUntil)} we keep trying it now and then. If it answers, it is switched on and sent what it missed.`,
    mustRecover
      ? 'To recover, with HOOKWRIGHT_KEY set to an API key that has the scope webhooks:write:'
      : 'There is nothing for you to do.',
    ...(mustRecover ? steps.map((step, index) => `${index + 1}. ${step}`) : []),
  ];
}

function aboutSilence(source: SourceState, apiUrl: string): Paragraph[] {
  const { id, name, silentSince, expectEventsEvery, hasSecret, refusedReason } = source;
  return [
    `The webhook source "${oneLine(name, 60)}" is silent`,
    `Source: ${id}`,
    `Nothing verified has arrived since ${shownTime(silentSince)}, and events are expected every ${expectEventsEvery} s.`,
    !hasSecret && "The source has no secret yet, so it can't verify anything. Give it the sender's secret.",
    refusedReason && `Requests have come, and were refused: ${oneLine(refusedReason)}`,
    "To recover, check that the webhook is still switched on at the sender, and that it has this source's URL and secret.",
    'If the silence is expected, end the alarm, with HOOKWRIGHT_KEY set to an API key that has the scope webhooks:write:',
    curl('PATCH', `${apiUrl}/v1/sources/${id}`, '{"expectEventsEvery":null}'),
  ];
}

function curl(method: string, url: string, body: string): string {
  const headers = `-H "Authorization: Bearer $HOOKWRIGHT_KEY" -H 'Content-Type: application/json'`;
  return `   curl -X ${method} '${url.replaceAll("'", '%27')}' ${headers} -d '${body}'`;
}

/** Users' text can't start a line of its own, drive a terminal, or turn the text around it backwards. */
function oneLine(text: string, maxLength = 500): string {
  const characters = [...text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, ' ').trim()];
  return characters.slice(0, maxLength).join('') + (characters.length > maxLength ? '…' : '');
}

function shownTime(time: string): string {
  return `${new Date(time).toISOString().slice(0, 19).replace('T', ' ')} UTC`;
}
