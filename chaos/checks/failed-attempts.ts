import { type Arrival, isAccepted } from '../ledger.ts';

/**
 * Of one delivery's arrivals, those with which an attempt failed. Only OAuth endpoints answer 401, and an attempt
 * goes on after its first, so it takes two in a row.
 */
export function failedAttempts(arrivals: Arrival[] = []): Arrival[] {
  let goesOn = false;
  return arrivals.filter((arrival) => {
    goesOn = arrival.status === 401 && !goesOn;
    return !goesOn && !isAccepted(arrival);
  });
}
