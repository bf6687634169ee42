import { noPersonalDataSchema } from './no-personal-data.ts';

const memberId = '019b7c52-3e10-7a44-9c1d-5f2e8a6b0d31';

const redemption = {
  reservationId: '019b7c58-91c2-7d0e-8b57-2a4c6e1f9083',
  memberId,
  externalRef: 'POS-0042-118734',
  redemptions: [{ offerId: '019b6f10-77aa-7c21-a3e9-0d8b4f5c2e67', code: 'WELCOME-7K2M', amount: 5000 }],
  tenders: [{ type: 'points', points: 200, amount: 2000 }],
  currency: 'SEK',
};

const code = {
  codeId: '019b7c55-0b6d-7f38-b2c4-91e7a3d5f846',
  offerId: '019b6f10-77aa-7c21-a3e9-0d8b4f5c2e67',
  code: 'WELCOME-7K2M',
  expiresAt: '2027-03-31T21:59:59.000Z',
};

const message = {
  messageId: '019b7c5a-c4f1-7b92-8e06-7d3a1c9b5e24',
  memberId,
  channel: 'email',
  addressHint: 'a***@e***.com',
};

const TYPES: [name: string, description: string, example: object][] = [
  ['redemption.committed', 'A reserved redemption became final at checkout.', redemption],
  [
    'redemption.returned',
    'Goods from a committed redemption were returned.',
    { ...redemption, returnRef: 'RET-0042-00917' },
  ],
  [
    'redemption.reversed',
    'A committed redemption was undone.',
    { ...redemption, reason: 'payment_cancelled' },
  ],
  ['member.created', 'A member joined.', { memberId, externalRef: 'CRM-204518', source: 'pos' }],
  ['member.updated', "A member's details changed.", { memberId, changedFields: ['email', 'postalCode'] }],
  [
    'member.merged',
    'Two members became one, and `memberId` is the one that remains.',
    { memberId, mergedMemberId: '019a41e7-5d28-7e63-a0f5-c8b2d4961a7e' },
  ],
  ['member.deleted', 'A member was deleted. Erase your own copies of their data.', { memberId }],
  [
    'consent.changed',
    'A member gave or withdrew a consent.',
    { memberId, channel: 'email', purpose: 'marketing', granted: false },
  ],
  ['code.created', 'A code was created.', code],
  ['code.assigned', 'A code was given to a member.', { ...code, memberId }],
  [
    'points.earned',
    'A member earned points. `balance` is the result.',
    { memberId, points: 120, balance: 1460, externalRef: 'POS-0042-118734' },
  ],
  ['message.sent', 'A message was sent to a member.', message],
  ['message.failed', 'A message to a member could not be delivered.', { ...message, reason: 'mailbox_full' }],
];

/** A loyalty programme's events. They carry ids, and no personal data. */
export function custasSet(): object[] {
  const schema = noPersonalDataSchema();
  return TYPES.map(([name, description, example]) => ({
    name,
    description,
    schema,
    example,
    survivesErasure: name === 'member.deleted',
  }));
}
