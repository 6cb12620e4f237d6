// A column that has been read and ranked once, and whose ranks may stay on the GPU.

import { disposable } from '../arguments.js';
import { SortError } from '../errors.js';
import type { TypedArray } from '../options.js';
import type { Task } from '../task.js';
import { convert, copy, gather, NONE, type Rows, viewAs } from './arrays.js';
import { fillAt, numbersOf, rankNumbers } from './codes.js';
import type { Catch, Reading, Sieve, Snapshot, Source, Values } from './source.js';

/** Ranks are stored as the bits of small floats, so that a null can be NaN and go where NaN is told. */
const MOST_HALF_RANKS = 0x7c00 - 2;

/** What a kept column needs of a sorter that has a GPU. */
export interface Keeper {
  admit(id: number): void;
  /** Whether this call would now run on the GPU. If it could pay there, it is made ready. */
  warm(name: string, first: unknown, second: unknown, third: unknown): boolean;
  forget(id: number): void;
}

/** What a kept column has on the GPU. It must not refer to the column, which could then not be collected. */
interface Lodging {
  /** That of its ranks. Its numbers have the next. */
  id: number;
  keepers: Set<Keeper>;
}

interface Contents {
  snapshot: Snapshot;
  reading: Reading;
  lodging: Lodging;
  /** From 1, and all ones for a null. */
  ranks: Uint16Array | Uint32Array;
  bits: number;
  hasNaN: boolean;
  numbers?: Values;
}

/** The stores of UI frameworks put a proxy or a copy in an object's place, but leave its functions. */
const CONTENTS = /* @__PURE__ */ Symbol();
type Handle = { length: number; [CONTENTS]?: () => Contents | undefined };
let lastId = 0;

function evict(lodging: Lodging): void {
  for (const keeper of lodging.keepers) for (const id of [0, 1]) keeper.forget(lodging.id + id);
  lodging.keepers.clear();
}

const collected = /* @__PURE__ */ new FinalizationRegistry(evict);

export const isKept = (value: unknown): value is Handle =>
  (value as Handle | undefined)?.[CONTENTS] !== undefined;

export function* keep(source: Source, given: Reading): Task<{ length: number; destroy(): void }> {
  const reading = { ...given, validity: given.validity && (yield* copy(given.validity)) };
  const snapshot = yield* source.snapshot();
  const values = yield* snapshot('column', reading).read(undefined);
  const ranked = values.ranks === undefined ? yield* rankNumbers(values, {}) : values;
  const most = ranked.ranks as number;
  const ranks = yield* convert<Uint16Array | Uint32Array>(
    ranked.keys,
    most > MOST_HALF_RANKS ? Uint32Array : Uint16Array,
  );
  yield* fillAt(ranks, values.nulls, -1);
  lastId += 2;
  const lodging = { id: lastId, keepers: new Set<Keeper>() };
  const [bits, hasNaN] = [32 - Math.clz32(most + 1), ranked.hasNoNaN === false];
  let contents: Contents | undefined = { snapshot, reading, lodging, ranks, bits, hasNaN };
  collected.register(contents, lodging);
  const kept = disposable({
    length: source.length,
    destroy() {
      contents = undefined;
      evict(lodging);
    },
  });
  return Object.defineProperty(kept, CONTENTS, { value: () => contents });
}

export class KeptColumn implements Source {
  readonly length: number;
  private readonly contents: Contents;
  private readonly source: Source;
  /** The ranks stand for the default order of NaN and the zeros, and for the whole of each key. */
  readonly hasRanks: boolean;
  /** That of the call, with what was given to `keep`. */
  readonly wholeReading: Reading;

  constructor(
    name: string,
    kept: Handle,
    private readonly reading: Reading,
    keeper: Keeper | undefined,
  ) {
    const contents = kept[CONTENTS]?.();
    if (!contents) throw new SortError('destroyed', `${name} was destroyed: keep the column again`);
    for (const option of ['collator', 'validity'] as const) {
      if (reading[option] === undefined) continue;
      throw new TypeError(`${option} is given for ${name}, which is kept: give it to keep instead`);
    }
    const { validity, collator, dtype } = contents.reading;
    const { nan = 'largest', zeros, keyBits, skipsNaN } = reading;
    this.contents = contents;
    this.wholeReading = { ...reading, validity, collator, dtype: reading.dtype ?? dtype };
    this.source = contents.snapshot(name, this.wholeReading);
    this.length = this.source.length;
    this.hasRanks =
      !(contents.hasNaN && (skipsNaN || nan !== 'largest')) &&
      zeros !== 'signed' &&
      (keyBits ?? reading.dtype) === undefined;
    if (!keeper) return;
    contents.lodging.keepers.add(keeper);
    for (const part of [0, 1]) keeper.admit(contents.lodging.id + part);
  }

  get typedClass() {
    return this.source.typedClass;
  }

  get holdsBytes() {
    return this.source.holdsBytes;
  }

  /** What lets the engine pack it with other columns. */
  get bits() {
    return { '#rankBits': this.hasRanks ? this.contents.bits : undefined };
  }

  /** Marks a whole array of ours as one that may stay on the GPU. */
  private lodged<T extends TypedArray>(keys: T, part: number): T {
    return Object.assign(keys, { '#kept': this.contents.lodging.id + part });
  }

  *read(rows: Rows): Task<Values> {
    if (!this.hasRanks) return yield* this.source.read(rows);
    const ranks = yield* gather(this.contents.ranks, rows);
    const isHalf = ranks.BYTES_PER_ELEMENT === 2;
    const floats = viewAs<TypedArray>(isHalf ? Uint16Array : Float32Array, ranks);
    const [keys, told] = [
      rows ? floats : this.lodged(floats, 0),
      { dtype: isHalf ? 'f16' : undefined },
    ];
    return { keys, nulls: NONE, nullsAreNaN: true, told };
  }

  *numbers(rows: Rows): Task<Values> {
    if (rows || this.reading.dtype) return yield* this.source.numbers(rows);
    this.contents.numbers ??= yield* numbersOf(this.source, undefined);
    const { numbers } = this.contents;
    return { ...numbers, keys: this.lodged(numbers.keys.subarray(), 1) };
  }

  elements(rows: Uint32Array) {
    return this.source.elements(rows);
  }

  // It needs no `prepare`: its source has been read whole.
  exact(row: number): unknown {
    return this.source.exact(row);
  }

  needle(name: string, value: unknown): unknown {
    return this.source.needle(name, value);
  }

  *snapshot() {
    const { snapshot, reading: own } = this.contents;
    return (name: string, reading: Reading) =>
      snapshot(name, { ...reading, ...own, dtype: reading.dtype ?? own.dtype });
  }

  get sieve() {
    return this.hasRanks ? this.between.bind(this) : undefined;
  }

  private between(lowRow: number | undefined, highRow: number): Sieve {
    const [{ ranks, bits }, { descending, nulls }] = [this.contents, this.reading];
    // A null is all ones, so adding or taking 1 carries it to the other end.
    const [flip, mask] = [descending ? -1 : 0, 2 ** bits - 1];
    const turn = flip + +(nulls === 'first');
    const signed = ranks.BYTES_PER_ELEMENT > 2 ? viewAs(Int32Array, ranks) : ranks;
    const codeAt = (row: number) => (((signed[row] as number) ^ flip) + turn) & mask;
    const bounds = Int32Array.of(
      flip,
      turn,
      mask,
      lowRow === undefined ? 0 : codeAt(lowRow),
      codeAt(highRow),
    );
    return (rows, from, to, caught) => sieveRanks(signed, bounds, rows, from, to, caught);
  }
}

/** Apart, and with its numbers in a typed array, so that they stay in registers. */
function sieveRanks(
  ranks: Int32Array | Uint16Array | Uint32Array,
  bounds: Int32Array,
  rows: Rows,
  from: number,
  to: number,
  caught: Catch,
) {
  const flip = bounds[0] as number;
  const turn = bounds[1] as number;
  const mask = bounds[2] as number;
  const low = bounds[3] as number;
  const span = ((bounds[4] as number) - low) | 0;
  let before = 0;
  // Nearly all rows are past a first page. For a later one, this branch could not be predicted.
  const isFirst = rows === undefined && low === 0;
  for (let at = from; at < to; at++) {
    while (isFirst && at + 1 < to && ((((ranks[at] as number) ^ flip) + turn) & mask) > span) at++;
    const row = rows === undefined ? at : (rows[at] as number) | 0;
    const past = (((((ranks[row] as number) ^ flip) + turn) & mask) - low) | 0;
    before = (before + (past >>> 31)) | 0;
    if (past >>> 0 <= span >>> 0) {
      caught.rows[caught.count++] = row;
      caught.differ ||= past < span;
    }
  }
  caught.before += before;
}
