import type { Session } from './database.ts';

/** A PostgreSQL type by its own name, and what stands for it here. */
interface Scalars {
  boolean: boolean;
  integer: number;
  bigint: number;
  'double precision': number;
  text: string;
  uuid: string;
  json: string;
  jsonb: string;
  bytea: Buffer;
  timestamptz: Date | string;
}

/** `?` allows null, so `text?[]` is a list with gaps, and `text[]?` a list or nothing. */
type SqlType = `${keyof Scalars}${'' | '?' | '[]' | '?[]' | '[]?'}`;
type Columns = Record<string, SqlType>;

type ValueOf<Type, Missing> = Type extends `${infer Inner}?`
  ? ValueOf<Inner, Missing> | Missing
  : Type extends `${infer Element}[]`
    ? ValueOf<Element, Missing>[]
    : Scalars[Type & keyof Scalars];
type ValuesOf<Of extends Columns, Missing> = { [Name in keyof Of]: ValueOf<Of[Name], Missing> };

export type RowOf<Of extends Columns> = ValuesOf<Of, null>;

/** What a test holds to `pg_proc`. Parameters are in snake case there. */
export interface Signature {
  name: string;
  parameters: Columns;
  returns: string | Columns;
}

export interface Routine<Parameters extends Columns, Result> {
  (db: Session, args: ValuesOf<Parameters, null | undefined>): Promise<Result>;
  signature: Signature;
}

/** The type of a routine's one value, in PostgreSQL and here. */
export interface Returns<Result> {
  type: string;
  value?: Result;
}

export function returns<Result>(type: SqlType | 'void'): Returns<Result> {
  return { type };
}

export const snakeCase = (name: string): string =>
  name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

function define<Parameters extends Columns, Result>(
  signature: Signature,
  run: (db: Session, call: string, values: unknown[]) => Promise<Result>,
): Routine<Parameters, Result> {
  const names = Object.keys(signature.parameters);
  const list = names.map((name, index) => `${snakeCase(name)} => $${index + 1}`).join(', ');
  const callOn = ({ release }: Session): string => `${signature.name}_${release}(${list})`;
  const valuesOf = (args: Record<string, unknown>): unknown[] => names.map((name) => args[name]);
  return Object.assign((db: Session, args: Record<string, unknown>) => run(db, callOn(db), valuesOf(args)), {
    signature,
  });
}

/** The typed function for the routine in the `.sql` file of that name, which lies in the same folder. */
export function routine<const Parameters extends Columns, Result>(
  name: string,
  parameters: Parameters,
  result: Returns<Result>,
): Routine<Parameters, Result> {
  return define({ name, parameters, returns: result.type }, (db, call, values) => db.value(call, values));
}

/** The same for a routine that returns a table. */
export function tableRoutine<const Parameters extends Columns, const Row extends Columns>(
  name: string,
  parameters: Parameters,
  columns: Row,
): Routine<Parameters, RowOf<Row>[]> {
  return define({ name, parameters, returns: columns }, (db, call, values) =>
    db.prepared(`select * from ${call}`, values),
  );
}
