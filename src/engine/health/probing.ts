type Time = Date | string | null | undefined;

/** What of a gate decides whether it is probed. */
export interface ProbedGate {
  autoResume: boolean;
  paused: boolean;
  suspended: boolean;
  heldUntil?: Time;
  probeAt?: Time;
  probeUntil?: Time;
}

/** The next probe and the end of them all, or null if as things stand no probe will be made. */
export function probingOf(gate: ProbedGate, now: Date): { next: Date; until: Date } | null {
  const { autoResume, paused, suspended, heldUntil, probeAt, probeUntil } = gate;
  if (!autoResume || paused || suspended || !probeAt || !probeUntil) return null;
  const [due, held, until] = [new Date(probeAt), new Date(heldUntil ?? 0), new Date(probeUntil)];
  const next = held > now && held > due ? held : due;
  return next <= until && now <= until ? { next, until } : null;
}
