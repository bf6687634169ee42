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
export function eventText(type: string, run: string, n: number): string {
  return `{"type":"${type}","data":{"run":"${run}","n":${n},"sentAt":${now()},"lines":${LINES}}}`;
}

export const MARKS = /"run":"([\w-]+)","n":(\d+),"sentAt":([\d.]+)/;

/** A hundred types, so that an event can be meant for one endpoint of a hundred. */
export const TYPES = Array.from({ length: 100 }, (_, index) => `bench.type${index}`);
