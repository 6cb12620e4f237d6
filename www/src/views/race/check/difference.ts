const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;

const isList = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value) || ArrayBuffer.isView(value);

const show = (value: unknown) => (Object.is(value, -0) ? '-0' : String(value));

/** Where two results first differ, as a path into them with both values. */
export function firstDifference(gpu: unknown, cpu: unknown): string | undefined {
  if (Object.is(gpu, cpu)) return undefined;
  if (isList(gpu) && isList(cpu)) {
    if (gpu.length !== cpu.length) return `.length${firstDifference(gpu.length, cpu.length)}`;
    for (let i = 0; i < cpu.length; i++) {
      const found = firstDifference(gpu[i], cpu[i]);
      if (found) return `[${i}]${found}`;
    }
    return undefined;
  }
  if (isObject(gpu) && isObject(cpu)) {
    for (const field of Object.keys(cpu)) {
      const found = firstDifference(gpu[field], cpu[field]);
      if (found) return `.${field}${found}`;
    }
    return undefined;
  }
  return ` is ${show(gpu)} on the GPU and ${show(cpu)} on the CPU`;
}
