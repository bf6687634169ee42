/** What stops all of an endpoint's deliveries. Of several, the first counts. */
export const GATE_REASONS = ['suspended', 'off', 'paused', 'held'] as const;

/** Which of them holds for the gate `g`, or null. */
export const GATE_REASON = `case when g.suspended then 'suspended' when not g.active then 'off'
  when g.paused then 'paused' when g.held_until > now() then 'held' end`;
