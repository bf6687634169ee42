import type { Output } from './output.ts';

/** Says once that something is away, however often it is tried, and once that it is back. */
export function outageRemarks(
  output: Output,
  advice: string,
  whenBack: string,
): { away(error: Error): void; back(): void } {
  let isAway = false;
  return {
    away({ message }) {
      if (!isAway) output.remark(`${message} ${advice}`);
      isAway = true;
    },
    back() {
      if (isAway) output.remark(whenBack);
      isAway = false;
    },
  };
}
