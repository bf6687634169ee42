import type { SourceState } from '../../../src/sources/source-view.ts';
import { html } from '../ui/html.ts';
import { counted } from '../ui/parts.ts';
import { relative } from '../ui/times.ts';
import type { Label, Notice } from './standing.ts';

const WAITING: Label = ['quiet', 'Waiting', 'clock'];
const REFUSING: Label = ['bad', 'Refusing', 'cross'];

/** The badge, and the banner that explains it. */
export function sourceWords(source: SourceState): { label: Label; notice?: Notice<'Enter the secret'> } {
  const {
    lastVerifiedAt,
    lastRefusedAt,
    lastRefusedReason,
    lastEventAt,
    silentSince,
    heldRequests,
    updatedAt,
  } = source;
  const says = (label: Label, notice: Omit<Notice<'Enter the secret'>, 'tone'>) => ({
    label,
    notice: { ...notice, tone: label[0] },
  });
  if (!source.hasSecret)
    return says(['warn', 'Needs its secret', 'key'], {
      title: "Give the sender this URL, then enter the sender's secret",
      detail: 'Until then, up to 1,000 requests are held for a day.',
      offer: 'Enter the secret',
    });
  if (heldRequests > 0 && !lastVerifiedAt)
    return says(REFUSING, {
      title: `This secret has not verified the ${counted(heldRequests, 'held request')}`,
      detail: lastRefusedReason,
      offer: 'Enter the secret',
    });
  // A request can be verified and then refused within one millisecond.
  const refusedLast =
    lastRefusedAt && !(lastVerifiedAt && lastVerifiedAt > lastRefusedAt) ? lastRefusedAt : null;
  if (refusedLast && refusedLast >= updatedAt)
    return says(REFUSING, {
      title: html`Its last request was refused ${relative(refusedLast)}`,
      detail: lastRefusedReason,
    });
  if (silentSince && !(lastVerifiedAt && lastVerifiedAt > silentSince))
    return says(['warn', 'Silent', 'warning'], {
      title: html`Its last sign of life was ${relative(silentSince)}`,
      detail: 'The sender may have switched its webhook off.',
    });
  if (refusedLast && !(lastEventAt && lastEventAt > refusedLast))
    return says(WAITING, {
      title: 'No request has come since it was edited',
      detail: html`The last one before that was refused. ${lastRefusedReason}`,
    });
  if (lastEventAt) return { label: ['good', 'Receiving', 'check'] };
  return lastVerifiedAt
    ? says(WAITING, {
        title: 'It has no events',
        detail: 'Signed requests have come, but they could not be kept, or have expired.',
      })
    : { label: WAITING };
}
