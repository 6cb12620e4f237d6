// Tells a mistaken property name from an optional field that happens to be absent.

import { classOf, show } from '../arguments.js';
import { inTimedBatches, type Task } from '../task.js';
import { isPath } from './property.js';

/** The items whose names are searched for a likely fix. */
const SAMPLED = 256;

/** The object on a path that lacks the next name, and that name. Nothing if the path is all there. */
function missingStep(item: unknown, key: PropertyKey): [unknown, PropertyKey] | undefined {
  if (key in Object(item)) return undefined;
  let owner = item;
  for (const step of typeof key === 'string' ? key.split('.') : [key]) {
    if (!(step in Object(owner))) return [owner, step];
    owner = (owner as Record<PropertyKey, unknown>)[step];
  }
  return undefined;
}

/** Whether one slip makes `a` of `b`. A digit or a last letter that differs is likely meant: `date1`, `scoreA`. */
function isOneSlip(a: string, b: string): boolean {
  let [start, shared] = [0, 0];
  while (start < a.length && a[start] === b[start]) start++;
  while (start + shared < Math.min(a.length, b.length) && a.at(-1 - shared) === b.at(-1 - shared))
    shared++;
  const [x, y] = [a.slice(start, a.length - shared), b.slice(start, b.length - shared)];
  const isSwap = x.length === 2 && y === `${x[1]}${x[0]}`;
  const isChange = x.length === 1 && y.length === 1 && shared > 0;
  return (isSwap || isChange || x.length + y.length === 1) && !/\d/.test(x + y);
}

function likelyName(owner: unknown, wrong: string): string | undefined {
  const bare = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  const names: string[] = [];
  // Classes keep their getters on prototypes. The last of those is `Object`'s own.
  for (
    let at = owner;
    Object(at) === at && (at === owner || Object.getPrototypeOf(at));
    at = Object.getPrototypeOf(at)
  ) {
    if (!ArrayBuffer.isView(at)) names.push(...Object.getOwnPropertyNames(at).slice(0, 1000));
  }
  const wanted = bare(wrong);
  const isSlip = (name: string) => wrong.length >= 5 && isOneSlip(wanted, bare(name));
  return names.find((name) => wanted && bare(name) === wanted) ?? names.find(isSlip);
}

/** What to do about a key that this item lacks, if it shows a mistake. */
function fixFor(item: unknown, key: PropertyKey): string | undefined {
  if (classOf(item) === 'Map')
    return `the items are maps, so give (item) => item.get(${show(key)})`;
  if (Object(item) !== item)
    return `the items are values such as ${show(item)}, which sort takes as they are`;
  const [owner, step] = missingStep(item, key) ?? [];
  if (typeof key !== 'string') return undefined;
  const dotted = key.replace(/\[['"]?(.+?)['"]?\]/g, '.$1').replace(/^\./, '');
  if (!missingStep(item, dotted)) return `did you mean ${show(dotted)}?`;
  const [, before, direction] = /^(.+)[\s:](asc|desc)(?:ending)?$/i.exec(key) ?? [];
  if (before && !missingStep(item, before)) {
    return `did you mean { key: ${show(before)}, descending: ${/desc/i.test(direction as string)} }?`;
  }
  const own = likelyName(item, key);
  const name = own ?? (step === key ? undefined : likelyName(owner, step as string));
  if (name === undefined) return undefined;
  const fixed =
    own ??
    key
      .split('.')
      .map((it) => (it === step ? name : it))
      .join('.');
  return `did you mean ${key.startsWith('-') ? `{ key: ${show(fixed)}, descending: true }` : show(fixed)}?`;
}

/** Throws if no item has the name, and a mistake shows. It looks at `rows` first. */
export function* checkName(
  items: readonly unknown[],
  rows: Uint32Array | undefined,
  key: PropertyKey,
  isLater: boolean,
): Task {
  // Splitting a plain name for each item would cost more than the lookup.
  const hasSteps = isPath(key);
  const has = (item: unknown) =>
    item !== undefined &&
    item !== null &&
    (hasSteps ? !missingStep(item, key) : key in Object(item));
  let isFound = has(items[rows?.[0] ?? 0]);
  if (isFound) return;
  const sample: unknown[] = [];
  for (const chosen of rows ? [rows, undefined] : [undefined]) {
    const { length } = chosen ?? items;
    const look = (from: number, to: number) => {
      for (let at = from; at < to && !isFound; at++) {
        const item = items[chosen ? (chosen[at] as number) : at];
        isFound = has(item);
        if (item !== undefined && item !== null && sample.length * length <= at * SAMPLED)
          sample.push(item);
      }
    };
    for (const _ of inTimedBatches(length, look)) {
      if (isFound) return;
      yield;
    }
  }
  const isDirection = isLater && /^(asc|desc)(ending)?$/i.test(String(key));
  const fix = isDirection
    ? 'for a direction, give the key before it as { key, descending: true }'
    : sample.map((item) => fixFor(item, key)).find(Boolean);
  if (fix) throw new TypeError(`no item has the property ${show(key)}: ${fix}`);
}
