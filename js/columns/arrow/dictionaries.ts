// Makes one dictionary of those that a vector's chunks have.

import { show } from '../../arguments.js';
import { FEW, inStints, type Task } from '../../task.js';
import { gather, words } from '../arrays.js';
import type { Source } from '../source.js';
import { identityOf } from '../value.js';
import type { Chunk, Held, Vector } from './chunks.js';

/** The pieces of all the dictionaries, and the entry at which each dictionary starts. */
export function joinDictionaries(chunks: Chunk[]): [Held[], Map<Vector | undefined, number>] {
  const [pieces, starts] = [[] as Held[], new Map<Vector, number>()];
  // After a delta, a dictionary begins with the pieces of the one before. Only the longest is taken.
  const byFirstPiece = new Map<Held | undefined, Vector>();
  const dictionaries = chunks.flatMap(({ dictionary }) => dictionary ?? []);
  let count = 0;
  for (const dictionary of new Set(dictionaries.sort((a, b) => b.data.length - a.data.length))) {
    const { data } = dictionary;
    const longer = byFirstPiece.get(data[0]);
    const isPrefix = longer && data.every((piece, at) => piece === longer.data[at]);
    starts.set(dictionary, isPrefix ? (starts.get(longer) as number) : count);
    if (isPrefix) continue;
    byFirstPiece.set(data[0], dictionary);
    for (const piece of data) {
      pieces.push(piece);
      count += piece.length;
    }
  }
  return [pieces, starts];
}

export interface DeclaredOrder {
  /** Each entry's, from 1 to `count`, or 0 for a null. */
  ranks: Uint32Array;
  count: number;
  rankOf(value: unknown): number | undefined;
}

/** The one order that every dictionary follows, though each may lack some values. */
export function* declaredOrder(
  name: string,
  entries: Source,
  starts: Iterable<number>,
): Task<DeclaredOrder> {
  const [{ length }, firstEntries] = [entries, new Set(starts)];
  // A value's id is one more than its first entry. 0 stands before every dictionary.
  const ids = new Map<string, number>();
  const idAt = words(length);
  const [lastSeenIn, leaders, rankOfId] = [words(length + 1), words(length + 1), words(length + 1)];
  const followers: number[][] = [];
  let [dictionary, last] = [0, 0];
  const link = (from: number, to: number) => {
    for (let at = from; at < to; at++) {
      if (firstEntries.has(at)) [dictionary, last] = [dictionary + 1, 0];
      const value = entries.exact(at);
      if (value === null) continue;
      const identity = identityOf(value);
      const id = ids.get(identity) ?? at + 1;
      ids.set(identity, id);
      idAt[at] = id;
      if (lastSeenIn[id] === dictionary) continue;
      lastSeenIn[id] = dictionary;
      (leaders[id] as number)++;
      if (!followers[last]?.push(id)) followers[last] = [id];
      last = id;
    }
  };
  yield* inStints(length, link, FEW);

  // A topological sort, in which there must never be a choice.
  for (let [rank, id] = [1, 0]; rank <= ids.size; rank++) {
    if (rank % FEW === 0) yield;
    const ready = followers[id]?.filter((next) => --(leaders[next] as number) === 0);
    if (ready?.length !== 1) {
      const unplaced = ready?.[0] ?? idAt.find((other) => other > 0 && !rankOfId[other]);
      throw new TypeError(
        `${name} is an ordered dictionary, but its chunks do not agree on one place for ` +
          `${show(entries.exact((unplaced as number) - 1))}: give them one dictionary`,
      );
    }
    id = ready[0] as number;
    rankOfId[id] = rank;
  }
  const rankOf = (value: unknown) => rankOfId[ids.get(identityOf(value)) ?? -1];
  return { ranks: yield* gather(rankOfId, idAt), count: ids.size, rankOf };
}
