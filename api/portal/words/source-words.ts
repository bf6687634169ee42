import { counted } from '../../../src/input/words.ts';
import type { SourceView } from '../../../src/sources/source-view.ts';
import { html } from '../ui/html.ts';
import { relative } from '../ui/times.ts';
import type { Banner, Label } from './standing.ts';

const LABELS: Record<SourceView['state'], Label> = {
  needs_secret: ['warn', 'Needs its secret', 'key'],
  refusing: ['bad', 'Refusing', 'cross'],
  silent: ['warn', 'Silent', 'warning'],
  losing: ['warn', 'Some refused', 'warning'],
  receiving: ['good', 'Receiving', 'check'],
  waiting: ['quiet', 'Waiting', 'clock'],
};

type Words = Omit<Banner<'Enter the secret'>, 'tone'>;

function explain(source: SourceView): Words | null {
  const { state, lastVerifiedAt, lastRefusedAt, lastRefusedReason, silentSince, heldRequests } = source;
  const refusal =
    lastRefusedAt && html`The last was refused ${relative(lastRefusedAt)}. ${lastRefusedReason}`;
  if (state === 'needs_secret')
    return {
      title: "Give the sender this URL, then enter the sender's secret",
      detail: html`Until then, up to 1,000 requests are held for a day. ${refusal}`,
      offer: 'Enter the secret',
    };
  if (state === 'silent')
    return {
      title: html`Its last sign of life was ${silentSince && relative(silentSince)}`,
      detail: 'The sender may have switched its webhook off.',
    };
  if (heldRequests > 0)
    return {
      title: `This secret has not verified the ${counted(heldRequests, 'held request')}`,
      detail: lastRefusedReason,
      offer: 'Enter the secret',
    };
  if (state === 'refusing') return { title: 'It is not keeping its requests', detail: refusal };
  if (state === 'losing') return { title: 'It keeps requests, but not all of them', detail: refusal };
  if (state === 'receiving') return null;
  if (lastRefusedAt && !(lastVerifiedAt && lastVerifiedAt > lastRefusedAt))
    return {
      title: 'No request has come since its secret or its scheme was changed',
      detail: html`The last one before that was refused. ${lastRefusedReason}`,
    };
  return (
    lastVerifiedAt && {
      title: 'It has no events',
      detail: 'Only a handshake has come, or its events have expired.',
    }
  );
}

/** The badge, and the banner that explains it. */
export function sourceWords(source: SourceView): {
  label: Label;
  explanation: Banner<'Enter the secret'> | null;
} {
  const [label, words] = [LABELS[source.state], explain(source)];
  return { label, explanation: words && { ...words, tone: label[0] } };
}
