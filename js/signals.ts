// Waits on an `AbortSignal`. However many calls share one, it has one listener, or Node would warn.

const watched = /* @__PURE__ */ new WeakMap<
  AbortSignal,
  { wakes: Set<() => void>; onAbort(): void }
>();

/** Calls `wake` when the signal aborts, until the function that it returns is called. */
export function watch(signal: AbortSignal, wake: () => void): () => void {
  const wakes = watched.get(signal)?.wakes ?? new Set();
  if (wakes.size === 0) {
    const onAbort = () => {
      for (const wake of wakes) wake();
    };
    signal.addEventListener('abort', onAbort);
    watched.set(signal, { wakes, onAbort });
  }
  wakes.add(wake);
  return () => {
    if (!wakes.delete(wake) || wakes.size > 0) return;
    signal.removeEventListener('abort', watched.get(signal)?.onAbort as () => void);
  };
}

/** Whatever is given as the signal has not been checked yet, and is ignored unless it is one. */
export async function unlessAborted<T>(given: unknown, start: () => Promise<T>): Promise<T> {
  const signal = given as AbortSignal | undefined;
  if (typeof signal?.addEventListener !== 'function') return start();
  if (signal.aborted) throw signal.reason;
  let unwatch = () => {};
  return new Promise<T>((resolve, reject) => {
    unwatch = watch(signal, () => reject(signal.reason));
    start().then(resolve, reject);
  }).finally(() => unwatch());
}
