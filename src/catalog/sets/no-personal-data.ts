// A field is personal when its name is a detail, perhaps after an owner: `email`, `member_phone_number`.
// The names are matched whole, so that `emailId`, `maskedEmail` and `voicemail` pass. A space stands
// for any separator or none.
const OWNERS =
  'member|customer|user|contact|recipient|sender|billing|shipping|home|work|primary|secondary|new|old|previous|to|from';
const DETAILS = [
  'e mail( address)?',
  'mail address',
  'e post( adress)?',
  '(tel|(tele|mobile |cell )?phone|mobile?|(mobil)?telefon)( (number|nummer|num|no|nr))?',
  'msisdn',
  'person (nummer|nr)',
  '(personal (identity )?|social security )number',
  'ssn',
];

/** JSON Schema patterns have no flag for ignoring case. */
function personalFieldPattern(): string {
  return `^ ((${OWNERS}) )?(${DETAILS.join('|')})(e?s)?( [0-9])?$`
    .replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`)
    .replaceAll(' ', '[-_. ]?');
}

/** Any object, except one with text in a personal field at any depth. Plain JSON Schema, so it exports. */
export function noPersonalDataSchema(): object {
  const anyValue = { $ref: '#/$defs/anyValue' };
  const personalField = { $ref: '#/$defs/personalField' };
  return {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    description: 'Any object without personal data, such as an email address or a phone number.',
    type: 'object',
    ...anyValue,
    $defs: {
      anyValue: {
        patternProperties: { [personalFieldPattern()]: personalField },
        additionalProperties: anyValue,
        items: anyValue,
      },
      personalField: {
        not: { type: 'string' },
        errorMessage: 'is personal data, which this event type must not carry. Send an id in its place.',
        // One branch or the other: with both, each level of nesting would double the work.
        if: { type: 'array' },
        // biome-ignore lint/suspicious/noThenProperty: the JSON Schema keyword
        then: { items: personalField },
        else: anyValue,
      },
    },
  };
}
