// A function that has met every kind of column is slower than one that a user wrote for one kind.
// So plain JavaScript is compiled anew for each case.

let copies = 0;

export function compile<F>(source: string): F {
  // The number keeps the engine from reusing an earlier copy, and what it learnt there.
  return new Function(`return ${source} // ${copies++}`)();
}

/** A new copy of `code`, which may use nothing from the scope around it. */
export const fresh = <F extends (...args: never[]) => unknown>(code: F) => compile<F>(`${code}`);

/** An array made by shared code boxes its numbers once that code has made one of strings. */
export function unboxed<T>(values: T[]): T[] {
  return fresh((from: T[]) => {
    const copy: T[] = [];
    for (const value of from) copy.push(value);
    return copy;
  })(values);
}

export interface Order {
  kind: 'number' | 'bigint' | 'boolean' | 'string' | 'Date';
  hasNulls?: boolean;
  descending?: boolean;
  collator?: Intl.Collator;
}

export type Compare<T> = (a: T, b: T) => number;

function difference({ kind, hasNulls, descending, collator }: Order, at: number): string {
  const [x, y] = descending ? ['y', 'x'] : ['x', 'y'];
  let code = `${x} - ${y}`;
  if (kind === 'Date') code = `${x}.getTime() - ${y}.getTime()`;
  if (kind === 'string' || kind === 'bigint') code = `${x} < ${y} ? -1 : ${x} > ${y} ? 1 : 0`;
  if (collator) code = `collate${at}(${x}, ${y})`;
  return hasNulls ? `x === null || y === null ? (x === null) - (y === null) : ${code}` : code;
}

const READS = {
  values: (side: string) => side,
  rows: (side: string, at: number) => `list${at}[${side}]`,
  items: (side: string, at: number) => `${side}.key${at}`,
};

/** The comparator that one would write out for just these keys. That of rows needs their lists. */
export function comparator<T>(
  of: keyof typeof READS,
  orders: Order[],
): (...lists: unknown[]) => Compare<T> {
  const steps = orders.map((order, at) => {
    const [x, y] = [READS[of]('a', at), READS[of]('b', at)];
    const end = at < orders.length - 1 ? 'if (d) return d' : 'return d';
    return `{ const x = ${x}, y = ${y}, d = ${difference(order, at)}; ${end}; }`;
  });
  const all = (name: string) => orders.map((_, at) => name + at).join();
  const make = compile<(...collators: unknown[]) => () => Compare<T>>(
    `(${all('collate')}) => (${all('list')}) => (a, b) => { ${steps.join(' ')} }`,
  );
  return make(...orders.map(({ collator }) => collator?.compare));
}
