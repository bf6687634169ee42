import { LRUCache } from 'lru-cache';
import { originOf } from '../../egress/target-url.ts';
import { ENDPOINTS_KEPT_SIZE } from '../shared/thresholds.ts';
import { userAgentOf } from './all-headers.ts';

/** An endpoint as it was at a claim, with what an attempt needs of its tenant and the operator. */
export interface ClaimedEndpoint {
  /** The same only for one that is the same in every field. */
  serial: number;
  id: string;
  url: string;
  origin: string;
  profile: string;
  /** Its JSON, if the profile is the operator's, or the source has a scheme. */
  definition: string | null;
  timeoutMs: number;
  /** What an attempt may take, with any token requests and a second try. */
  longestMs: number;
  retrySchedule: number[] | null;
  contentType: string | null;
  sealedSecret: string;
  /** The secret before a rotation, while the two overlap. */
  sealedPreviousSecret: string | null;
  hasSource: boolean;
  tenantId: string;
  organizationName: string;
  allowPrivateTargets: string[];
  userAgent: string;
}

let serials = 0;

/** By all of their text, which comes with every claim, so none is ever out of date. */
const known = new LRUCache<string, ClaimedEndpoint>({
  maxSize: ENDPOINTS_KEPT_SIZE,
  sizeCalculation: (_, json) => json.length,
  memoMethod(json) {
    const { operatorName, ...endpoint } = JSON.parse(json);
    return {
      ...endpoint,
      origin: originOf(endpoint.url),
      userAgent: userAgentOf(operatorName),
      serial: serials++,
    };
  },
});

export const claimedEndpointOf = (json: string): ClaimedEndpoint => known.memo(json);
