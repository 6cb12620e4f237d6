// Spoils valid calls at random. What is still valid must give the right result, and the rest a
// TypeError or a RangeError.

import { assertColumnResult } from '../../support/column-reference.js';
import { ARRAY_TYPES, dtypeOf } from '../../support/patterns.js';
import { describeCall, invoke, product, SECOND_ARGUMENT } from '../../support/reference.js';
import { assert, assertEqual } from '../page/assert.js';
import { buffersOf, specOf } from '../page/buffers.js';
import { ALGORITHMS, makeCall, randomCall, SELECTIONS, SORTS } from '../page/calls.js';
import { ownSorter } from '../page/devices.js';

const JUNK = [
  ...[undefined, null, true, false, 0, 1, 2, -1, 0.5, 8, NaN, Infinity, 2 ** 32, -(2 ** 53), 3n],
  ...['', '1', 'first', 'signed', 'radix', 'cpu', 'bf16', 'u32', '\ud800', Symbol('junk')],
  ...[{}, Object.create(null), { length: 2 }, () => 0, new DataView(new ArrayBuffer(8))],
  ...[
    [],
    [0],
    [1],
    [0, 1],
    [2, 0],
    [-1],
    [0.5],
    [NaN],
    ['1'],
    [null],
    [[1]],
    Array(2),
    [2 ** 40, 2 ** 40],
  ],
  ...[new Float32Array(0), Uint32Array.of(0, 1), Uint16Array.of(7), BigInt64Array.of(1n)],
];

const oneOf =
  (...choices) =>
  (value) =>
    choices.includes(value);
const isBoolean = oneOf(true, false);
const isTyped = (value) => dtypeOf(value) !== undefined;
const isKeys = (value) => isTyped(value) || (Array.isArray(value) && !value.some(Array.isArray));
const isWhole = (value, least, most) => Number.isInteger(value) && least <= value && value <= most;

/** The numbers of a plain or typed array, or undefined. */
function numbersIn(value) {
  if (isTyped(value)) return Array.from(value, Number);
  if (Array.isArray(value) && Array.from(value).every((item) => typeof item === 'number'))
    return value;
}

/** Whether each field is undefined, or is known to `rules` and passes. */
function follows(fields, rules) {
  if (
    typeof fields !== 'object' ||
    fields === null ||
    Array.isArray(fields) ||
    ArrayBuffer.isView(fields)
  )
    return false;
  return Object.entries(fields).every(
    ([name, value]) => value === undefined || rules[name]?.(value),
  );
}

const ORDER = { nan: oneOf('largest', 'first', 'last'), zeros: oneOf('equal', 'signed') };
const nulls = oneOf('first', 'last');
const rowsBelow = (length) => (rows) =>
  rows instanceof Uint32Array && rows.every((row) => row < length);
const backend = oneOf('auto', 'gpu', 'cpu');
const dtypeFor = (keys) =>
  oneOf(dtypeOf(keys), ...(keys instanceof Uint16Array ? ['f16', 'bf16'] : []));

function isValidTable({ keys: given, options = {} }) {
  if (!Array.isArray(given) || given.length === 0) return false;
  const columns = Array.from(given, (column) => (isKeys(column) ? { keys: column } : column));
  const length = columns[0]?.keys?.length;
  const isColumn = (column) =>
    isKeys(column?.keys) &&
    follows(column, {
      ...ORDER,
      keys: (keys) => keys.length === length,
      descending: isBoolean,
      dtype: dtypeFor(column.keys),
      validity: (flags) => flags instanceof Uint8Array && flags.length === length,
      nulls,
    });
  const skip = (count) => isWhole(count, 0, Infinity);
  const limit = (count) => skip(count) || count === Infinity;
  return (
    columns.every(isColumn) && follows(options, { backend, rows: rowsBelow(length), skip, limit })
  );
}

/** The length of the rows, Infinity if they are ragged, or undefined if the layout is wrong. */
function rowLengthOf(length, { shape, axis, offsets }) {
  if (offsets !== undefined) {
    const starts = numbersIn(offsets);
    const rises = starts?.every((start, row) => isWhole(start, starts[row - 1] ?? 0, length));
    const fits = rises && starts[0] === 0 && starts.at(-1) === length;
    return fits && shape === undefined && axis === undefined ? Infinity : undefined;
  }
  const sizes = shape === undefined ? [length] : numbersIn(shape);
  if (!sizes?.every((size) => isWhole(size, 0, Infinity)) || product(sizes) !== length) return;
  return axis === undefined || Number.isInteger(axis) ? sizes.at(axis ?? -1) : undefined;
}

function isValid(call) {
  const { op, keys, values, k, kth, qs, options = {} } = call;
  if (op === 'argsortBy') return isValidTable(call);
  if (!isKeys(keys)) return false;

  const checkedBelow = () => true;
  const rules = {
    backend,
    dtype: dtypeFor(keys),
    shape: checkedBelow,
    axis: checkedBelow,
    offsets: checkedBelow,
    rows: (rows) => options.shape === undefined && rowsBelow(keys.length)(rows),
  };
  if (op === 'topk') Object.assign(rules, ORDER, { largest: isBoolean, sorted: isBoolean });
  else if (op !== 'quantiles') Object.assign(rules, ORDER, { descending: isBoolean, nulls });
  if (SORTS.includes(op)) {
    const unsigned = () => (options.dtype ?? dtypeOf(keys))?.startsWith?.('u');
    rules.algorithm = oneOf('auto', ...ALGORITHMS);
    rules.keyBits = (bits) => unsigned() && isWhole(bits, 0, 8 * keys.BYTES_PER_ELEMENT);
  }
  const length = follows(options, rules)
    ? rowLengthOf((options.rows ?? keys).length, options)
    : undefined;
  if (length === undefined) return false;

  if (op === 'sortByKey')
    return (isTyped(values) || Array.isArray(values)) && values.length === keys.length;
  if (op === 'topk') {
    const isFlat = options.offsets === undefined && (options.shape?.length ?? 1) === 1;
    if (isFlat) return k === Infinity || isWhole(k, 0, Infinity);
    return isWhole(k, 0, Math.min(length, 2 ** 27));
  }
  if (op === 'quantiles') {
    const hasText = keys.some((key) => typeof key === 'string');
    return !hasText && numbersIn(qs)?.every((q) => q >= 0 && q <= 1);
  }
  return (
    !op.endsWith('partition') ||
    (length ? isWhole(kth, -length, length - 1) : Number.isInteger(kth))
  );
}

const FIELDS =
  'shape axis offsets descending largest sorted nan zeros dtype keyBits backend algorithm rows nulls validity collator skip limit'.split(
    ' ',
  );

function spoil(call, random) {
  const argument = () => [
    call,
    random.pick(['keys', 'options', SECOND_ARGUMENT[call.op] ?? 'keys']),
  ];
  const option = () => [call.options, random.pick(FIELDS)];
  const column = () => [random.pick(call.keys), random.pick(['keys', ...FIELDS])];
  const [holder, name] = random.pick([
    argument,
    option,
    call.op === 'argsortBy' ? column : option,
  ])();
  holder[name] = random.pick(JUNK);
}

const isRefusal = (error) => error instanceof TypeError || error instanceof RangeError;

export default {
  async 'calls give the right result or a refusal'(random) {
    const sorter = await ownSorter();
    const tally = { accepted: 0, refused: 0 };
    for (let round = 0; round < 10_000; round++) {
      // Arguments are checked before a backend is chosen, so most rounds can skip compiling kernels.
      const onGpu = round % 20 === 0;
      const call = randomCall(random, 12, onGpu ? ['f32'] : Object.keys(ARRAY_TYPES));
      if (!onGpu) call.options.backend = 'cpu';
      spoil(call, random);
      const outcome = await invoke(sorter, call).catch((error) => error);
      const valid = isValid(call);
      const right = valid ? !(outcome instanceof Error) : isRefusal(outcome);
      assert(right, `${describeCall(call)} is ${valid ? 'valid' : 'invalid'}, but gave ${outcome}`);
      if (valid) assertColumnResult(call, outcome);
      tally[valid ? 'accepted' : 'refused']++;
    }
    assert(
      Math.min(tally.accepted, tally.refused) > 200,
      `the rounds are lopsided: ${JSON.stringify(tally)}`,
    );
  },

  async 'specs and buffers are taken or refused, and never panic'(random) {
    const sorter = await ownSorter();
    const { device } = sorter;
    const tally = { explain: 0, prepare: 0, trace: 0, encode: 0, junkEncoder: 0 };
    const countIfTaken = async (name, action) => {
      try {
        await action();
        tally[name]++;
      } catch (error) {
        assert(isRefusal(error), `${name} gave ${error.stack}`);
      }
    };
    const call = makeCall(random, 'sort', 'f32', { shape: [8] });
    const job = await sorter.prepare(specOf(call));
    const buffers = buffersOf(device, call, call.keys);
    const spoiled = (fields, names) => {
      const withJunkField = { ...fields, [random.pick(names)]: random.pick(JUNK) };
      return random.pick([fields, withJunkField, withJunkField, random.pick(JUNK)]);
    };
    const ROUNDS = 400;

    for (let round = 0; round < ROUNDS; round++) {
      const valid = specOf(
        makeCall(random, random.pick([...SORTS, ...SELECTIONS]), 'f32', { shape: [8] }),
      );
      const spec = spoiled(valid, ['op', 'k', 'kth', 'segments', 'valueDtype', ...FIELDS]);
      await countIfTaken('explain', () => sorter.explain(spec));
      await countIfTaken('prepare', async () => (await sorter.prepare(spec)).destroy());
      await countIfTaken('trace', () =>
        Array.fromAsync(sorter.trace(random.below(4) ? call.keys : random.pick(JUNK), spec)),
      );

      const ranges = { ...buffers, keys: spoiled({ buffer: buffers.keys }, ['buffer', 'offset']) };
      const encoder = device.createCommandEncoder();
      await countIfTaken('encode', () =>
        job.encode(encoder, spoiled(ranges, ['keys', 'values', 'count', 'out', 'offsets'])),
      );
      await countIfTaken('junkEncoder', () => job.encode(random.pick(JUNK), buffers));
      device.queue.submit([encoder.finish()]);
    }
    job.destroy();

    const { junkEncoder, ...taken } = tally;
    assertEqual(junkEncoder, 0, 'junk encoders taken');
    assertEqual(taken.prepare, taken.explain, 'specs that prepare took');
    // A quarter of the arguments are left whole, and hardly any spoiled one is valid.
    const isPlausible = (count) => count > 0 && count < ROUNDS / 2;
    assert(Object.values(taken).every(isPlausible), `taken: ${JSON.stringify(taken)}`);
  },
};
