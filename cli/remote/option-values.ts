import { InvalidArgumentError } from 'commander';

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Options as commander gives them: `--no-NAME` makes NAME false. */
export type Clearable<Options, Name extends keyof Options> = Omit<Options, Name> & {
  [Key in Name]?: Options[Key] | false;
};

/** The API clears a field that is null. */
export function orCleared<Value>(value: Value | false): Value | null {
  return value === false ? null : value;
}

/** Commas, a repeated option, or both. */
export function list(text: string, earlier?: string[] | false): string[] {
  return [...(earlier || []), ...text.split(/[\s,]+/).filter(Boolean)];
}

export function count(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text.trim()))
    throw new InvalidArgumentError('It must be a whole number from 1 up.');
  return Number(text);
}

export function amount(text: string): number {
  if (!/^\d*\.?\d+$/.test(text.trim()))
    throw new InvalidArgumentError('It must be a number, like 10 or 0.5.');
  return Number(text);
}

/** `2h` is that long ago. Anything else is for the API to read. */
export function moment(text: string): string {
  const [, number, unit = ''] = /^(\d{1,5}) ?([smhd])$/.exec(text.trim()) ?? [];
  return number ? new Date(Date.now() - Number(number) * (UNIT_MS[unit] as number)).toISOString() : text;
}

export function header(text: string, earlier?: object[] | false): object[] {
  const [, name, value] = /^([^:]+):(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("It must be like 'Name: value'.");
  return [...(earlier || []), { name: name.trim(), value: value?.trim() }];
}
