/** The part of JSON Schema that the route table gives. */
export interface Schema {
  type?: string | string[];
  description?: string;
  format?: string;
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
}

type Direction = 'input' | 'output';

/** Writes JSON Schemas as TypeScript types. A shape that has been declared is used by its name from then on. */
export class TypeWriter {
  readonly #betterNames: Record<string, string>;
  readonly #namesByShape = new Map<string, string>();
  readonly #declarations: string[] = [];

  constructor(betterNames: Record<string, string>) {
    this.#betterNames = betterNames;
  }

  /** Returns the name to use. */
  declare(plainName: string, schema: Schema, io: Direction): string {
    const shape = this.#shape(schema, io);
    const known = this.#namesByShape.get(shape);
    if (known && Object.values(this.#betterNames).includes(known)) return known;
    const name = this.#betterNames[plainName] ?? plainName;
    this.#declarations.push(`export type ${name} = ${known ?? shape};`);
    if (!known && schema.properties) this.#namesByShape.set(shape, name);
    return name;
  }

  source(): string {
    return this.#declarations.join('\n\n');
  }

  #type(schema: Schema, io: Direction): string {
    const shape = this.#shape(schema, io);
    const name = this.#namesByShape.get(shape);
    return name ? `${name}${io === 'input' ? ' | RawJson' : ''}` : shape;
  }

  #shape(schema: Schema, io: Direction): string {
    const { type, anyOf = schema.oneOf } = schema;
    if ('const' in schema) return JSON.stringify(schema.const);
    if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(' | ');
    if (anyOf) return anyOf.map((option) => this.#type(option, io)).join(' | ');
    if (Array.isArray(type)) return type.map((one) => this.#type({ ...schema, type: one }, io)).join(' | ');
    if (type === 'array')
      return `${io === 'input' ? 'readonly ' : ''}(${this.#type(schema.items ?? {}, io)})[]`;
    if (type === 'object') return this.#object(schema, io);
    if (type === 'string' && schema.format === 'date-time' && io === 'input') return 'string | Date';
    return type === 'integer' ? 'number' : (type ?? 'unknown');
  }

  #object({ properties, required = [], additionalProperties: others }: Schema, io: Direction): string {
    const othersType = typeof others === 'object' ? this.#type(others, io) : 'unknown';
    if (!properties)
      return io === 'input' && othersType === 'unknown' ? 'object' : `Record<string, ${othersType}>`;
    const members = Object.entries(properties).map(([name, property]) => {
      const comment = property.description ? `/** ${property.description} */\n` : '';
      const type = this.#type(property, io);
      if (required.includes(name)) return `${comment}${JSON.stringify(name)}: ${type};`;
      return `${comment}${JSON.stringify(name)}?: ${type};`;
    });
    if (others) members.push('[other: string]: unknown;');
    return members.length > 0 ? `{\n${members.join('\n')}\n}` : 'Record<string, never>';
  }
}
