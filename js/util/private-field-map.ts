/** Its constructor returns `target`, so a subclass adds its private fields to that object. */
class FieldTarget {
  constructor(target: object) {
    // biome-ignore lint/correctness/noConstructorReturn: the returned object receives the private fields.
    return target;
  }
}

class Entry extends FieldTarget {
  readonly #map: object;
  readonly #value: unknown;

  constructor(key: object, map: object, value: unknown) {
    super(key);
    this.#map = map;
    this.#value = value;
  }

  static getValue(key: object, map: object): unknown {
    return #map in key && key.#map === map ? key.#value : undefined;
  }
}

/**
 * A `WeakMap` that stores each value in a private field of its key, which is far cheaper to garbage-collect.
 * An object can be a key only once, in one map.
 */
export class PrivateFieldMap<Value> {
  get(key: unknown): Value | undefined {
    return Entry.getValue(Object(key), this) as Value | undefined;
  }

  set(key: object, value: Value): void {
    new Entry(key, this, value);
  }
}
