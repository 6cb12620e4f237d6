// A call's arguments on their way to the module, which checks them.

const OPTIONS_COME_SECOND = ['sort', 'argsort', 'sortWithIndices', 'argsortBy'];

export function refuseExtraArguments(name: string, args: unknown[]): void {
  const count = OPTIONS_COME_SECOND.includes(name) ? 2 : 3;
  if (args.some((arg, at) => at >= count && arg !== undefined)) {
    throw new TypeError(`${name} got an extra argument: it takes ${count}, options last`);
  }
}

/** The built-in class of a value from any realm: `Array`, `URL`, or `Object` for a plain one. */
export function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

/** A copy of an object's fields, inherited ones too, and of the plain arrays among them. */
export function copyFields(object: unknown): unknown {
  if (classOf(object) !== 'Object') return object;
  const [copy, ownNames] = [Object.create(null), Object.keys(object as object)];
  for (let owner = object; owner; owner = Object.getPrototypeOf(owner)) {
    for (const name of Object.getOwnPropertyNames(owner)) {
      if (name in copy) continue;
      const field = (object as Record<string, unknown>)[name];
      const value = Array.isArray(field) ? field.slice() : field;
      Object.defineProperty(copy, name, { value, enumerable: ownNames.includes(name) });
    }
  }
  return copy;
}
