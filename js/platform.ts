// Types that only some projects have. Each is looked up among the globals, so that the package's
// declarations compile with any `lib` setting, with or without `@webgpu/types`.

type Global<Name extends string, Otherwise> =
  typeof globalThis extends Record<Name, { prototype: infer Instance }> ? Instance : Otherwise;

export type Gpu = Global<'GPU', object>;
export type GpuDevice = Global<'GPUDevice', object>;
export type GpuBuffer = Global<'GPUBuffer', { readonly size: number; readonly usage: number }>;
export type GpuCommandEncoder = Global<'GPUCommandEncoder', object>;
export type Signal = Global<'AbortSignal', { readonly aborted: boolean }>;
export type Float16 = Global<'Float16Array', never>;

export type Disposing = typeof Symbol extends { dispose: infer Dispose extends symbol }
  ? Record<Dispose, () => void>
  : unknown;
