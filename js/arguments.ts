// A call's arguments, and how errors show them.

/** The built-in class of a value from any realm: `Array`, `URL`, or `Object` for a plain one. */
export function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

export type Fields = Record<string, unknown>;

/** A copy of a plain list, which its caller may then reuse at once. */
export const asNow = (list: unknown): unknown => (Array.isArray(list) ? list.slice() : list);

/** Marks a copy that has inherited fields. */
export const INHERITS = /* @__PURE__ */ Symbol();

/** A copy of an object's fields, inherited ones too, and of the plain arrays among them but `keys`. */
export function copyFields(object: unknown): unknown {
  if (classOf(object) !== 'Object') return object;
  const [given, copy] = [object as Fields, { ...(object as Fields) }];
  const parentOf = Object.getPrototypeOf;
  for (let owner = parentOf(given); owner && parentOf(owner); owner = parentOf(owner)) {
    Object.assign(copy, { [INHERITS]: true });
    // Not enumerable, since a class may have members that are no options.
    for (const name of Object.getOwnPropertyNames(owner)) {
      if (!(name in copy))
        Object.defineProperty(copy, name, {
          value: name === 'keys' ? given[name] : asNow(given[name]),
        });
    }
  }
  for (const name in copy) {
    if (name !== 'keys') copy[name] = asNow(copy[name]);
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

export function checkLength(name: string, length: number, other: string, wanted: number): void {
  if (length !== wanted) {
    throw new RangeError(`${name} has length ${length}, but must have ${wanted} to match ${other}`);
  }
}

/** Lets `using` destroy an object. Where the symbol is missing, compilers use the registered one. */
export function disposable<T extends { destroy(): void }>(object: T): T & Disposable {
  const dispose: typeof Symbol.dispose = Symbol.dispose ?? Symbol.for('Symbol.dispose');
  return Object.assign(object, { [dispose]: object.destroy } as Disposable);
}
