// A call's arguments, and how errors show them.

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

/** How an error message shows a value, as in `src/web/value.rs`. */
export function show(value: unknown): string {
  if (Object(value) === value) {
    const name = classOf(value);
    return `${/^[AEIO]/.test(name) ? 'an' : 'a'} ${name}`;
  }
  if (typeof value === 'string') return `'${value.slice(0, 60)}'`;
  return String(value) + (typeof value === 'bigint' ? 'n' : '');
}

export function refuse(name: string, value: unknown, wanted: string): never {
  throw new TypeError(`${name} is ${show(value)}, but must be ${wanted}`);
}

/** Lets `using` destroy an object. Where the symbol is missing, compilers use the registered one. */
export function disposable<T extends { destroy(): void }>(object: T): T & Disposable {
  const dispose: typeof Symbol.dispose = Symbol.dispose ?? Symbol.for('Symbol.dispose');
  return Object.assign(object, { [dispose]: object.destroy } as Disposable);
}
