// The log keeps templates, and fills them again long afterwards. So blanks may be added, but none may change its meaning.

/** A blank by its name. With no value it is left out, and so is the text that would go before it. */
type Blank<Name> = readonly [name: Name, before?: string];

/** Fixed text and blanks, in their order. */
export type Template<Name extends string> = readonly (string | Blank<Name>)[];

/** Writes a template as a template literal, in which a string is more fixed text. */
export function template<const Name extends string>(
  texts: TemplateStringsArray,
  ...inserted: Template<Name>
): Template<Name> {
  const parts: Template<Name>[number][] = [];
  for (let index = 0; index < texts.length; index++) {
    const text = texts[index];
    const next = inserted[index];
    if (text) parts.push(text);
    if (next) parts.push(next);
  }
  return parts;
}

export function fill<Name extends string>(
  parts: Template<Name>,
  values: Record<Name, string | null>,
): string {
  let text = '';
  for (const part of parts) {
    if (typeof part === 'string') text += part;
    else if (values[part[0]] !== null) text += (part[1] ?? '') + values[part[0]];
  }
  return text;
}

/** All that is stored of an event and can be in a body. Only an erasure changes any of it. */
export interface BodyFacts {
  id: string;
  type: string;
  occurredAt: Date;
  /** JSON text, exactly as published, as are `changes` and `client`. */
  data: string;
  changes: string | null;
  client: string | null;
  /** The request body that a source received. */
  original?: string | null;
}

export function bodyValues({ id, type, occurredAt, data, changes, client, original = null }: BodyFacts) {
  const [idJson, typeJson] = [JSON.stringify(id), JSON.stringify(type)];
  return { idJson, typeJson, occurredAt: occurredAt.toISOString(), data, changes, client, original };
}

export type BodyTemplate = Template<keyof ReturnType<typeof bodyValues>>;

/** All that the log knows of an attempt and can be in a header. */
export interface HeaderFacts {
  body: Uint8Array;
  eventId: string;
  eventType: string;
  deliveryId: string;
  attempt: number;
  /** Unix seconds at the start of the attempt. */
  timestamp: number;
}

export function headerValues({ body, eventId, eventType, deliveryId, attempt, timestamp }: HeaderFacts) {
  return {
    id: eventId,
    type: eventType,
    deliveryId,
    attempt: String(attempt),
    timestamp: String(timestamp),
    bodyBytes: String(body.length),
  };
}

export type HeaderBlank = keyof ReturnType<typeof headerValues>;

export type HeaderTemplates<Name extends string> = [name: string, value: Template<Name>][];

export const unixSeconds = (time: Date): number => Math.floor(time.getTime() / 1000);
