export const count = (amount: number): string => amount.toLocaleString('en');

export const counted = (amount: number, one: string, many = `${one}s`): string =>
  `${count(amount)} ${amount === 1 ? one : many}`;

/** Like `a, b and c`, of those that are text. */
export const listed = (parts: (string | false | null)[]): string =>
  new Intl.ListFormat('en-GB').format(parts.filter((part) => typeof part === 'string'));

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** An ISO time without its milliseconds. */
export const toSecond = (time: string): string => `${time.slice(0, 19)}Z`;
