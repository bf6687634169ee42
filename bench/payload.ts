import { randomUUID } from 'node:crypto';

/** Milliseconds on a clock that all processes of the machine share. */
export function now(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}

const LINES = JSON.stringify(
  Array.from({ length: 9 }, (_, line) => ({
    sku: `sku_${4_810_273 + line * 7919}`,
    description: 'Oat milk latte, large',
    quantity: line + 1,
    amount: 4.95 + line,
    vat: 0.12,
  })),
);

/** An event whose delivered body is about 1 KB. `run` and `n` tell the receiver which it is. */
export function eventText(type: string, run: string, n: number, lines = LINES): string {
  return `{"type":"${type}","data":{"run":"${run}","n":${n},"sentAt":${now()},"lines":${lines}}}`;
}

export const MARKS = /"run":"([\w-]+)","n":(\d+),"sentAt":([\d.]+)/;

/** A hundred types, so that an event can be meant for one endpoint of a hundred. */
export const TYPES = Array.from({ length: 100 }, (_, index) => `bench.type${index}`);

export const ORDER_TYPES = TYPES.map((type) => type.replace('type', 'order'));

const ORDER_LINE = {
  type: 'object',
  required: ['id', 'sku', 'description', 'quantity', 'amount', 'vat'],
  additionalProperties: false,
  properties: {
    id: { type: 'string', format: 'uuid' },
    sku: { type: 'string', pattern: '^sku_\\d+$' },
    description: { type: 'string', maxLength: 200 },
    quantity: { type: 'integer', minimum: 1 },
    amount: { type: 'number', minimum: 0 },
    vat: { enum: [0, 0.12, 0.25] },
  },
};

export const ORDER_SCHEMA = {
  type: 'object',
  required: ['run', 'n', 'sentAt', 'lines'],
  properties: {
    run: { type: 'string' },
    n: { type: 'integer' },
    sentAt: { type: 'number' },
    lines: { type: 'array', items: ORDER_LINE },
  },
};

const GOODS = [
  'Oat milk latte, large',
  'Cardamom bun',
  'Filter coffee, to go',
  'Rye sandwich with egg',
  'Gift card',
];

/** The random ids keep it from compressing better than real data does. */
const ORDER_LINES = JSON.stringify(
  Array.from({ length: 142 }, (_, line) => ({
    id: randomUUID(),
    sku: `sku_${4_810_273 + line * 7919}`,
    description: GOODS[line % GOODS.length],
    quantity: 1 + (line % 7),
    amount: (495 + line * 35) / 100,
    vat: 0.12,
  })),
);

/** An event of about 20 KB that fits `ORDER_SCHEMA`, of each of the hundred types in turn. */
export function orderText(run: string, n: number): string {
  return eventText(ORDER_TYPES[n % ORDER_TYPES.length] as string, run, n, ORDER_LINES);
}
