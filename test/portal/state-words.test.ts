import { expect, test } from 'vitest';
import { html } from '../../api/portal/ui/html.ts';
import { resendsOffered, whatComesNext } from '../../api/portal/words/delivery-words.ts';
import { endpointBanners, endpointLabel } from '../../api/portal/words/endpoint-words.ts';
import { sourceWords } from '../../api/portal/words/source-words.ts';
import { doneWords } from '../../api/portal/words/standing.ts';
import { DELIVERY_STATUSES } from '../../src/log/delivery-entities.ts';
import { stateOf } from '../../src/sources/source-state.ts';

const NOW = new Date();
const at = (minutes) => new Date(NOW.getTime() + minutes * 60_000);
const BOTH = [false, true];
const STANDINGS = { suspended: BOTH, isActive: BOTH, paused: BOTH, heldUntil: [null, at(5)] };

const everyMix = (choices) =>
  Object.entries(choices).reduce(
    (mixes, [name, values]) => mixes.flatMap((mix) => values.map((value) => ({ ...mix, [name]: value }))),
    [{}],
  );
const textOf = (banners) => String(html`${banners.map(({ title, detail }) => [title, ' ', detail, ' '])}`);
const isStopped = ({ suspended, isActive, paused }) => suspended || !isActive || paused;

test("an endpoint's badge, banners and flashes say each thing exactly when it is so", () => {
  const states = everyMix({
    ...STANDINGS,
    autoResumeUntil: [null, at(90)],
    missedEvents: [0, 1],
    exhaustedEvents: [0, 5000],
    recovering: BOTH,
  });
  for (const mix of states) {
    const state = { ...mix, consecutiveFailures: 0, waitingDeliveries: 2, cappedCounts: ['exhaustedEvents'] };
    const banners = endpointBanners(state, NOW);
    const [text, flash, offers] = [
      textOf(banners),
      doneWords('Done.', state),
      banners.map(({ offer }) => offer),
    ];
    const isOwed = mix.missedEvents + mix.exhaustedEvents > 0;
    const claims = [
      [endpointLabel(state)[1] === 'Active', !isStopped(mix) && !mix.heldUntil && !mix.recovering],
      [text.includes('Switched off'), !mix.isActive],
      [text.includes('by ourselves'), !mix.isActive && !!mix.autoResumeUntil],
      [text.includes('missed 1 event.'), mix.missedEvents > 0],
      [text.includes('5,000+ events ran out'), mix.exhaustedEvents > 0],
      [text.includes('2 deliveries wait') && offers.includes('unpause'), mix.paused],
      [offers.includes('recover-owed'), mix.isActive && isOwed && !mix.recovering],
      ...['suspended', 'paused'].map((word) => [flash.includes(word), mix[word]]),
      [flash.includes(' off'), !mix.isActive],
      [flash.includes('on hold'), !!mix.heldUntil],
    ];
    expect(
      claims.map(([said]) => said),
      JSON.stringify(mix),
    ).toEqual(claims.map(([, isSo]) => isSo));
  }
});

test('a delivery is promised an attempt, or offered one now, only if nothing is in its way', () => {
  const deliveries = everyMix({
    status: DELIVERY_STATUSES,
    nextAttemptAt: [null, at(9)],
    isPing: BOTH,
    erased: BOTH,
    to: [undefined, ...everyMix(STANDINGS)],
  });
  for (const { to, ...delivery } of deliveries) {
    const { status, isPing, erased } = delivery;
    const isOpen = !!to && !erased && ['pending', 'failed'].includes(status);
    const mayGo = isOpen && (isPing ? !to.suspended : !isStopped(to) && !to.heldUntil);
    const promised = /Next retry|as soon as/.test(textOf(whatComesNext(delivery, to, NOW)));
    expect(
      [promised, resendsOffered(delivery, to).includes('retry')],
      JSON.stringify([delivery, to]),
    ).toEqual([mayGo, isOpen && status === 'failed' && !isPing && !isStopped(to)]);
  }
});

const DAY = 24 * 60;
test.for([
  ['Needs its secret', { hasSecret: false }],
  ['Waiting', {}],
  ['Waiting', { lastVerifiedAt: at(-1) }],
  [
    'Receiving',
    { lastVerifiedAt: at(-1), lastEventAt: at(-1), lastRefusedAt: at(-2 * DAY), silentSince: at(-8) },
  ],
  ['Some refused', { lastVerifiedAt: at(-1), lastEventAt: at(-1), lastRefusedAt: at(-2) }],
  ['Some refused', { lastEventAt: at(-1), lastRefusedAt: at(-20), lastLostAt: at(-20), rekeyedAt: at(-10) }],
  ['Some refused', { lastEventAt: at(-1), heldRequests: 1 }],
  ['Refusing', { lastVerifiedAt: at(-1), lastEventAt: at(-5), lastRefusedAt: at(-1) }],
  ['Refusing', { lastRefusedAt: at(-2 * DAY) }],
  ['Refusing', { lastRefusedAt: at(-20), lastLostAt: at(-20), rekeyedAt: at(-10) }],
  ['Refusing', { heldRequests: 3, lastRefusedAt: at(-20), rekeyedAt: at(-10) }],
  ['Waiting', { lastEventAt: at(-30), lastRefusedAt: at(-20), rekeyedAt: at(-10) }],
  [
    'Receiving',
    { lastVerifiedAt: at(-30), lastRefusedAt: at(-20), rekeyedAt: at(-15), lastEventAt: at(-10) },
  ],
  ['Silent', { lastVerifiedAt: at(-8), lastEventAt: at(-8), silentSince: at(-8) }],
])('a source is %s: %#', ([label, given]) => {
  const facts = { hasSecret: true, heldRequests: 0, ...given };
  const words = sourceWords({ ...facts, state: stateOf(facts, NOW) });
  expect(words.label[1]).toBe(label);
  if (!['Receiving', 'Waiting'].includes(label)) expect(words.explanation.tone).toMatch(/bad|warn/);
});
