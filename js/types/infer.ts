/**
 * The type of the value that `parse` returns for a schema: a Standard Schema, TypeBox, or a JSON Schema
 * literal. Anything that cannot be inferred is `unknown`. `Defaults` is the value of the `defaults` option.
 */
export type Infer<S, Defaults extends boolean = true> = InferSchema<S, "output", Defaults>;

/** The type of the model's arguments before defaults and a Standard Schema's transforms are applied. */
export type InferInput<S> = InferSchema<S, "input", false>;

/** A value that is still being streamed: any property may be missing, at any depth. */
export type DeepPartial<T> = T extends readonly (infer Item)[]
  ? DeepPartial<Item>[]
  : T extends object
    ? { [K in keyof T]?: DeepPartial<T[K]> }
    : T;

type InferSchema<S, Direction extends "input" | "output", Defaults> = unknown extends S
  ? unknown
  : S extends { "~standard": infer Standard }
    ? GetProperty<NonNullable<GetProperty<Standard, "types">>, Direction>
    : // TypeBox 0.x declares the type in `static`. Since 1.0, its types mirror the JSON Schema.
      S extends { static: infer T; params: unknown }
      ? T
      : InferValue<S, { root: S; direction: Direction; defaults: Defaults }>;

type Context = { root: unknown; direction: unknown; defaults: unknown };

/**
 * Each keyword narrows the value, so the result is the intersection of their types. TypeScript expands
 * properties and array items lazily, so they can be recursive; `VisitedRefs` terminates every other
 * `$ref` cycle.
 */
type InferValue<S, C extends Context, VisitedRefs = never> = S extends false
  ? never
  : [S, C["direction"]] extends [{ "~codec": infer Codec }, "output"]
    ? CodecOutput<Codec>
    : S extends { "~unsafe": infer T }
      ? T
      :
          | (InferBaseType<S, C, VisitedRefs> &
              (S extends { $ref: infer Ref } ? InferRef<Ref, C, VisitedRefs> : unknown) &
              (S extends { anyOf: readonly (infer Branch)[] }
                ? InferValue<Branch, C, VisitedRefs>
                : unknown) &
              (S extends { oneOf: readonly (infer Branch)[] }
                ? InferValue<Branch, C, VisitedRefs>
                : unknown) &
              (S extends { allOf: infer Subschemas } ? InferAllOf<Subschemas, C, VisitedRefs> : unknown))
          | (S extends { nullable: true } ? null : never);

/** In TypeBox's types, one of `encode` and `decode` returns the decoded type and the other returns `unknown`. */
type CodecOutput<Codec> = Codec extends { encode(value: never): infer A; decode(value: never): infer B }
  ? A & B
  : unknown;

type InferBaseType<S, C extends Context, VisitedRefs> = S extends
  | { const: infer T }
  | { enum: readonly (infer T)[] }
  ? Writable<T>
  : S extends { type: infer Type }
    ? InferTypeName<Type extends readonly (infer Name)[] ? Name : Type, S, C, VisitedRefs>
    : S extends { properties: object }
      ? InferObject<S, C>
      : unknown;

type ScalarTypes = { string: string; number: number; integer: number; boolean: boolean; null: null };

type InferTypeName<Name, S, C extends Context, VisitedRefs> = Name extends "object"
  ? InferObject<S, C>
  : Name extends "array"
    ? InferArray<S, C, VisitedRefs>
    : GetProperty<ScalarTypes, Name>;

type InferAllOf<Subschemas, C extends Context, VisitedRefs> = Subschemas extends readonly [
  infer First,
  ...infer Rest,
]
  ? InferValue<First, C, VisitedRefs> & InferAllOf<Rest, C, VisitedRefs>
  : unknown;

type InferRef<Ref, C extends Context, VisitedRefs> = Ref extends VisitedRefs
  ? unknown
  : InferValue<ResolveRef<Ref, C["root"]>, C, VisitedRefs | Ref>;

type ResolveRef<Ref, Root> = Ref extends "#"
  ? Root
  : Ref extends `#/${infer Section extends "$defs" | "definitions"}/${infer Name}`
    ? GetProperty<GetProperty<Root, Section>, Name>
    : // TypeBox refers to a definition by its `$id`, which is also its key.
      GetProperty<GetProperty<Root, "$defs">, Ref>;

type InferObject<S, C extends Context> = S extends { properties: infer Properties }
  ? Simplify<DeclaredProperties<Properties, RequiredKeys<S> | DefaultedKeys<Properties, C>, C>> &
      ([AdditionalSchemas<S>] extends [never]
        ? unknown
        : // An index signature also applies to the declared properties.
          { [key: string]: InferValue<AdditionalSchemas<S> | Properties[keyof Properties], C> })
  : [AdditionalSchemas<S>] extends [never]
    ? ObjectWithoutProperties<S>
    : { [key: string]: InferValue<AdditionalSchemas<S>, C> };

type DeclaredProperties<Properties, PresentKeys, C extends Context> = {
  [K in PresentKeys & string]: InferValue<GetProperty<Properties, K>, C>;
} & { [K in Exclude<keyof Properties, PresentKeys>]?: InferValue<Properties[K], C> };

/** An object schema without `properties` allows any key, unless `$ref` or a combinator may declare the keys. */
type ObjectWithoutProperties<S> = S extends { additionalProperties: false }
  ? Record<string, never>
  : keyof S & ("$ref" | "allOf" | "anyOf" | "oneOf") extends never
    ? Record<string, unknown>
    : object;

type AdditionalSchemas<S> =
  | (S extends { additionalProperties: infer Additional } ? Exclude<Additional, false> : never)
  | (S extends { patternProperties: infer Patterns } ? Patterns[keyof Patterns] : never);

type RequiredKeys<S> = S extends { required: readonly (infer Key)[] }
  ? string extends Key
    ? never
    : Key
  : never;

/** `parse` applies only a valid default, and `"default": null` on a string is common. */
type DefaultedKeys<Properties, C extends Context> = [C["defaults"]] extends [true]
  ? {
      [K in keyof Properties]: Properties[K] extends { default: infer Default }
        ? [Writable<Default>] extends [
            InferValue<Properties[K], { root: C["root"]; direction: "input"; defaults: false }>,
          ]
          ? K
          : never
        : never;
    }[keyof Properties]
  : never;

/** Before draft 2020-12, `prefixItems` and `items` were named `items` and `additionalItems`. */
type InferArray<S, C extends Context, VisitedRefs> = S extends { prefixItems: infer Prefix extends Schemas }
  ? Tuple<InferEach<Prefix, C, VisitedRefs>, MinItems<S>, InferItems<GetProperty<S, "items">, C>>
  : S extends { items: infer Prefix extends Schemas }
    ? Tuple<InferEach<Prefix, C, VisitedRefs>, MinItems<S>, InferItems<GetProperty<S, "additionalItems">, C>>
    : InferItems<GetProperty<S, "items">, C>;

type Schemas = readonly unknown[];
type InferEach<List extends Schemas, C extends Context, VisitedRefs> = {
  -readonly [I in keyof List]: InferValue<List[I], C, VisitedRefs>;
};
type InferItems<S, C extends Context> = [S] extends [false] ? [] : InferValue<S, C>[];
type MinItems<S> = S extends { minItems: infer Min } ? Min : 0;

/** The first `Min` items are required; the rest of the prefix is optional. */
type Tuple<
  Prefix extends unknown[],
  Min,
  Rest extends unknown[],
  RequiredItems extends unknown[] = [],
> = RequiredItems["length"] extends Min
  ? [...RequiredItems, ...Partial<Prefix>, ...Rest]
  : Prefix extends [infer First, ...infer Remaining]
    ? Tuple<Remaining, Min, Rest, [...RequiredItems, First]>
    : [...RequiredItems, ...Rest];

type GetProperty<T, Key> = Key extends keyof T ? T[Key] : unknown;
type Simplify<T> = { [K in keyof T]: T[K] } & {};
type Writable<T> = T extends object ? { -readonly [K in keyof T]: Writable<T[K]> } : T;
