import { JSON_API_ERRORS } from '../error-formats.ts';

/** What all routes of the Kustomer-compatible API share. */
export const kustomerRoute = {
  access: 'org.permission.outbound_webhook',
  errorFormat: JSON_API_ERRORS,
} as const;
