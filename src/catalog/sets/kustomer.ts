const customer = { type: 'customer', id: '6790a1c4e2b7f30012d84a51' };
const conversation = { type: 'conversation', id: '6790a2f8e2b7f30012d84b07' };

const RESOURCES = [
  { ...customer, attributes: { name: 'Alex Example', locale: 'en_US', tags: ['vip'] } },
  {
    ...conversation,
    attributes: { name: 'Where is my order?', status: 'open', priority: 3, channels: ['email'] },
    relationships: { customer: { data: customer } },
  },
  {
    type: 'message',
    id: '6790a2f9e2b7f30012d84b1c',
    attributes: { channel: 'email', direction: 'in', preview: 'My order has not arrived yet.' },
    relationships: { customer: { data: customer }, conversation: { data: conversation } },
  },
  { type: 'user', id: '678f55d0e2b7f30012d7e9a3', attributes: { name: 'Sam Agent', userType: 'user' } },
  {
    type: 'team',
    id: '678f5612e2b7f30012d7ea48',
    attributes: { name: 'Returns', members: ['678f55d0e2b7f30012d7e9a3'] },
  },
];

/** A help desk's events. The `data` of each is a JSON:API resource. */
export function kustomerSet(): { name: string; description: string; example: object }[] {
  return RESOURCES.flatMap((example) =>
    ['create', 'update'].map((action) => ({
      name: `kustomer.${example.type}.${action}`,
      description: `A ${example.type} was ${action}d.`,
      example,
    })),
  );
}
