import { z } from 'zod';
import { audit } from '../audit/audit.ts';
import { changesBetween } from '../audit/changes.ts';
import type { TenantContext, TenantRef } from '../context/context.ts';
import type { Session } from '../db/database.ts';
import { emailAddress } from '../organizations/organization-input.ts';

export const notificationSettings = z.strictObject({
  emails: z
    .array(emailAddress)
    .max(20)
    .describe("Who gets alert mail, beside the organization's alertEmails."),
});
type NotificationSettings = z.infer<typeof notificationSettings>;

/** Keeps the first spelling of addresses that differ only in case. */
export function distinctAddresses(addresses: string[]): string[] {
  const folded = addresses.map((address) => address.toLowerCase());
  return addresses.filter((address, index) => folded.indexOf(address.toLowerCase()) === index);
}

export async function readNotificationSettings(
  db: Session,
  tenant: TenantRef,
): Promise<NotificationSettings> {
  const [row] = await db.sql<NotificationSettings>(
    'select emails from notification_settings where tenant_key = $1',
    [tenant.key],
  );
  return row ?? { emails: [] };
}

/** Until the transaction ends, nobody else changes them. A tenant that has none gets an empty row to lock. */
async function lockNotificationSettings({
  db,
  tenant,
}: Pick<TenantContext, 'db' | 'tenant'>): Promise<NotificationSettings> {
  const [row] = await db.sql<NotificationSettings>(
    `insert into notification_settings (tenant_key, emails) select key, '{}' from tenants where key = $1
     on conflict (tenant_key) do update set emails = notification_settings.emails returning emails`,
    [tenant.key],
  );
  return row ?? { emails: [] };
}

export function saveNotificationSettings(
  context: TenantContext,
  change: Partial<NotificationSettings>,
): Promise<NotificationSettings> {
  const { tenant } = context;
  return context.db.transaction(async (db) => {
    const before = await lockNotificationSettings({ db, tenant });
    await context.precondition?.(db);
    const emails = distinctAddresses(change.emails ?? before.emails);
    await db.sql('update notification_settings set emails = $2 where tenant_key = $1', [tenant.key, emails]);
    await audit(
      { ...context, db },
      'alert_addresses.update',
      { id: tenant.id },
      changesBetween(before, { emails }),
    );
    return { emails };
  });
}
