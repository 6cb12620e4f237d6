// The rival for narrow keys: a counting argsort of u16 in plain JS, with a table kept between calls.
// Unlike the radix sort, it measured faster with all its loops in one function.

const starts = new Int32Array(1 << 16);

export function countingArgsort(keys: Uint16Array): Uint32Array {
  const { length } = keys;
  const order = new Uint32Array(length);
  starts.fill(0);
  for (let at = 0; at < length; at++) (starts[keys[at] as number] as number)++;
  for (let key = 0, sum = 0; key < starts.length; key++) {
    const size = starts[key] as number;
    starts[key] = sum;
    sum += size;
  }
  for (let at = 0; at < length; at++) order[(starts[keys[at] as number] as number)++] = at;
  return order;
}
