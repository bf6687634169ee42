import ajvFormats from 'ajv-formats';
import { nearestName, shownName } from '../../input/names.ts';
import { type Draft, NEWEST_FIRST, OPTIONS, statedDraft } from './drafts.ts';
import { inside, isObject, type Place, type SchemaObject, subschemasOf } from './subschemas.ts';

const MOST_WARNINGS = 20;

/** They are meant to check nothing: JSON Schema's own, OpenAPI's, ours, and those of editors and generators. */
const ANNOTATIONS =
  `$anchor example discriminator xml externalDocs components errorMessage markdownDescription
  deprecationMessage enumDescriptions markdownEnumDescriptions enumNames defaultSnippets`.split(/\s+/);

export interface Warning {
  field: string;
  message: string;
}

interface Vocabulary {
  keywords: string[];
  formats: string[];
}

const vocabularies = new Map<Draft, Vocabulary>();

function vocabularyOf(draft: Draft): Vocabulary {
  let vocabulary = vocabularies.get(draft);
  if (!vocabulary) {
    const { RULES, formats } = ajvFormats.default(new draft({ ...OPTIONS, meta: false }));
    vocabulary = {
      keywords: [...Object.keys(RULES.keywords), ...ANNOTATIONS],
      formats: Object.keys(formats),
    };
    vocabularies.set(draft, vocabulary);
  }
  return vocabulary;
}

/** The first keywords and formats that a check passes over. JSON Schema allows them, but most are slips. */
export function idleKeywordsIn(root: Place): Warning[] {
  const stated = statedDraft(inside(root, '$schema').schema);
  const { formats } = vocabularyOf(NEWEST_FIRST[0]);
  const ofAnyDraft = new Set(NEWEST_FIRST.flatMap((draft) => vocabularyOf(draft).keywords));
  const known = stated ? new Set(vocabularyOf(stated).keywords) : ofAnyDraft;

  function* warningsAbout(place: Place<SchemaObject>): Generator<Warning> {
    for (const [keyword, value] of Object.entries(place.schema)) {
      const warning = (words: string): Warning => {
        const { field } = inside(place, keyword);
        return { field, message: `${field} ${words}`.trimEnd() };
      };
      if (keyword === 'format' && typeof value === 'string' && !formats.includes(value)) {
        yield warning(
          `checks nothing: ${shownName(value)} is not a known format. ${suggestion(value, formats) ?? ''}`,
        );
      } else if (known.has(keyword) || /^x-/i.test(keyword)) continue;
      else if (ofAnyDraft.has(keyword)) {
        yield warning('checks nothing in the draft that schema.$schema names.');
      } else {
        const otherwise = isObject(value)
          ? 'If it is a field of the data, put it under properties.'
          : 'If it is a note, start its name with x-.';
        yield warning(
          `is not a JSON Schema keyword, so it checks nothing. ${suggestion(keyword, [...known]) ?? otherwise}`,
        );
      }
    }
  }
  return subschemasOf(root).values().flatMap(warningsAbout).take(MOST_WARNINGS).toArray();
}

function suggestion(typed: string, known: string[]): string | undefined {
  const nearest = nearestName(typed, known, typed.length < 4 ? 1 : Math.max(2, Math.floor(typed.length / 4)));
  return nearest && `Did you mean ${nearest}?`;
}
