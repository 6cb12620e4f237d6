/**
 * Runs `load`, and adds up the memory of every instance of the WASM module that it instantiates,
 * later ones too. An instance that was dropped still counts, so none can come and go unseen.
 */
export async function watchWasm<T>(load: () => Promise<T>) {
  const modules = new Set<WebAssembly.Module>();
  const memories: WebAssembly.Memory[] = [];
  let isLoading = true;
  const note = (module: WebAssembly.Module, { exports: { memory } }: WebAssembly.Instance) => {
    if (isLoading) modules.add(module);
    if (modules.has(module) && memory instanceof WebAssembly.Memory) memories.push(memory);
  };
  WebAssembly.instantiate = new Proxy(WebAssembly.instantiate, {
    async apply(instantiate, self, args) {
      const made = await Reflect.apply(instantiate, self, args);
      note(made.module ?? args[0], made.instance ?? made);
      return made;
    },
  });
  WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
    construct(Instance, [module, imports]) {
      const instance = new Instance(module, imports);
      note(module, instance);
      return instance;
    },
  });
  const loaded = await load().finally(() => {
    isLoading = false;
  });
  if (memories.length === 0) throw new Error('found no WASM memory to watch');
  const wasmBytes = () => memories.reduce((sum, { buffer }) => sum + buffer.byteLength, 0);
  return { loaded, wasmBytes };
}
