import { SortError } from 'wgsort';
import { bitsOf } from '../../support/patterns.js';
import { describeCall, invoke, reference } from '../../support/reference.js';

export function show(value) {
  if (Array.isArray(value) || ArrayBuffer.isView(value))
    return `[${Array.from(value, show).join(', ')}]`;
  if (typeof value === 'string') return `'${value}'`;
  if (typeof value === 'bigint') return `${value}n`;
  return Object.is(value, -0) ? '-0' : String(value);
}

export function assert(condition, message) {
  if (!condition) throw new Error(message);
}

export function assertEqual(actual, expected, what) {
  assert(Object.is(actual, expected), `${what}: got ${actual}, expected ${expected}`);
}

/** Compares a typed array, or an object of them, by type and bit for bit. */
export function assertSame(actual, expected, what) {
  if (!ArrayBuffer.isView(expected)) {
    const fields = (result) => Object.keys(result).sort().join();
    assertEqual(fields(actual), fields(expected), `${what}: fields`);
    for (const name in expected) assertSame(actual[name], expected[name], `${what} .${name}`);
    return;
  }
  assertEqual(actual.constructor.name, expected.constructor.name, `${what}: type`);
  assertEqual(actual.length, expected.length, `${what}: length`);
  const [got, wanted] = [bitsOf(actual), bitsOf(expected)];
  for (let i = 0; i < got.length; i++) {
    if (got[i] === wanted[i]) continue;
    const from = (array) => show(array.subarray(i, i + 6));
    const bits = `bits ${got[i].toString(16)} for ${wanted[i].toString(16)}`;
    throw new Error(`${what}: from ${i} got ${from(actual)}, expected ${from(expected)} (${bits})`);
  }
}

/** A NaN that arithmetic made has no promised bits, so quantiles are compared with one NaN. */
export function assertResult(call, actual, expected = reference(call)) {
  const tidy = (result) =>
    call.op === 'quantiles' ? result.map((q) => (Number.isNaN(q) ? NaN : q)) : result;
  assertSame(tidy(actual), tidy(expected), describeCall(call));
}

/** Makes the calls all at once with `backend` forced, and checks their results and where they ran. */
export async function checkAll(sorter, calls, backend = 'gpu', expected = calls.map(reference)) {
  const counter = `${backend}Calls`;
  const before = sorter.stats()[counter];
  const forced = calls.map((call) => ({ ...call, options: { ...call.options, backend } }));
  const outcomes = await Promise.allSettled(forced.map((call) => invoke(sorter, call)));
  outcomes.forEach(({ value, reason }, at) => {
    if (reason) throw new Error(`${describeCall(forced[at])} rejected with ${reason.stack}`);
    assertResult(forced[at], value, expected[at]);
  });
  assertEqual(sorter.stats()[counter], before + calls.length, counter);
}

export function check(sorter, call, { backend, expected = reference(call) } = {}) {
  return checkAll(sorter, [call], backend, [expected]);
}

export async function checkBothBackends(sorter, call, expected = reference(call)) {
  for (const backend of ['gpu', 'cpu']) await check(sorter, call, { backend, expected });
}

/** `kind` is an error class, or the code of a `SortError`. */
export function isKind(error, kind) {
  return typeof kind === 'string'
    ? error instanceof SortError && error.code === kind
    : error instanceof kind;
}

function assertError(error, kind, words, what) {
  assert(
    isKind(error, kind),
    `${what}: expected ${kind.name ?? kind}, got ${error?.code ?? ''} ${error ?? 'no error'}`,
  );
  for (const word of words)
    assert(error.message.includes(word), `${what}: "${error.message}" does not say "${word}"`);
}

/** `start` must return a promise that rejects, with each of `words` in the message. */
export async function assertRejects(start, kind, ...words) {
  const error = await start().then(
    () => undefined,
    (error) => error,
  );
  assertError(error, kind, words, start);
}

export function assertThrows(action, kind, ...words) {
  let thrown;
  try {
    action();
  } catch (error) {
    thrown = error;
  }
  assertError(thrown, kind, words, action);
}
