// The order that the ordered dictionaries of a vector's chunks declare between them.

import { show } from '../../arguments.js';
import { inTimedBatches, type Task } from '../../task.js';
import { allocate, gather, words } from '../arrays.js';
import { type Exact, Fraction, fractionOf, nearest } from '../value.js';
import type { VectorReader } from './vector.js';

export interface DeclaredOrder {
  /** Each entry's, from 1, or 0 for a null. */
  ranks: Uint32Array;
  /** If an entry is null. */
  validity: Uint8Array | undefined;
  /** Of a value, or of the number that results show for it. */
  rankOf(value: Exact): number | undefined;
}

/** The same text for values of one kind that are equal, however a number is held. */
function identityOf(value: Exact): string {
  if (typeof value !== 'bigint' && !(value instanceof Fraction) && !Number.isFinite(value))
    return `${value}`;
  const { numerator, denominator } = fractionOf(value as number);
  let [divisor, rest] = [numerator, denominator];
  while (rest) [divisor, rest] = [rest, divisor % rest];
  return `${numerator / divisor}/${denominator / divisor}`;
}

/** The one order that every dictionary follows, though each may lack some values. */
export function* declaredOrder(entries: VectorReader, starts: number[]): Task<DeclaredOrder> {
  const [{ length }, firstEntries] = [entries, new Set(starts)];
  // A value's id is one more than its first entry. 0 stands before every dictionary.
  const [ids, shownIds, idAt] = [
    new Map<string, number>(),
    new Map<string, number>(),
    words(length),
  ];
  const [lastSeenIn, leaders, rankOfId] = [words(length + 1), words(length + 1), words(length + 1)];
  const followers: number[][] = [];
  let [dictionary, last, validity] = [0, 0, undefined as Uint8Array | undefined];
  yield* inTimedBatches(length, (from, to) => {
    for (let at = from; at < to; at++) {
      if (firstEntries.has(at)) [dictionary, last] = [dictionary + 1, 0];
      const value = entries.valueAt(at);
      if (value === null) {
        validity ??= allocate(Uint8Array, length).fill(1);
        validity[at] = 0;
        continue;
      }
      const identity = identityOf(value);
      const id = ids.get(identity) ?? at + 1;
      ids.set(identity, id);
      if (value instanceof Fraction) shownIds.set(identityOf(nearest(value)), id);
      idAt[at] = id;
      if (lastSeenIn[id] === dictionary) continue;
      lastSeenIn[id] = dictionary;
      (leaders[id] as number)++;
      if (!followers[last]?.push(id)) followers[last] = [id];
      last = id;
    }
  });

  // A topological sort, in which there must never be a choice.
  for (let [rank, id] = [1, 0]; rank <= ids.size; rank++) {
    if (rank % 512 === 0) yield;
    const ready = followers[id]?.filter((next) => --(leaders[next] as number) === 0);
    if (ready?.length !== 1) {
      const unplaced = ready?.[0] ?? idAt.find((other) => other > 0 && !rankOfId[other]);
      throw new TypeError(
        `${entries.name} is an ordered dictionary, but its chunks do not agree on one place for ` +
          `${show(entries.elementAt((unplaced as number) - 1))}: give them one dictionary`,
      );
    }
    id = ready[0] as number;
    rankOfId[id] = rank;
  }
  const rankOf = (value: Exact) =>
    rankOfId[ids.get(identityOf(value)) ?? shownIds.get(identityOf(value)) ?? -1];
  return { ranks: yield* gather(rankOfId, idAt), validity, rankOf };
}
