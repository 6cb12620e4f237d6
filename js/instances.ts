// Instances of the module for work on the CPU. WebAssembly's memory cannot shrink, so the way to
// give it back is to drop its instance.

import { SortError } from './errors.js';

/** The bindings of one instance, which has one call at a time: see `src/web/work.rs`. */
interface Bindings {
  initSync(source: { module: WebAssembly.Module }): { memory: WebAssembly.Memory };
  start(sortError: unknown): void;
  begin(name: string, first: unknown, second: unknown, third: unknown, fresh?: boolean): number;
  stint(): unknown;
  abandon(): void;
}

interface Instance {
  bindings: Bindings;
  memory: WebAssembly.Memory;
  /** When a call last used a fair share of that memory. */
  neededAt: number;
  /** Drops it, while it is idle. */
  timer?: ReturnType<typeof setTimeout>;
}

export interface Work {
  /** Returns the result after the last stint. */
  stint(): unknown;
  /** Comes last, however the work went. */
  end(): void;
}

const IDLE_MS = 5000;
/** One instance that holds no more than this is not worth a timer. */
const KEPT_BYTES = 8 << 20;

export class Instances {
  private idle: Instance[] = [];
  /** Why there was no instance for the last call that got none. */
  failure: unknown;

  constructor(
    private readonly module: WebAssembly.Module,
    private readonly bind: () => Bindings,
  ) {}

  /** Returns nothing if the host refuses another instance. */
  begin(name: string, [first, second, third]: unknown[], fresh?: boolean): Work | undefined {
    const instance = this.take();
    if (!instance) return undefined;
    const { bindings } = instance;
    let bytes = 0;
    let isSound = true;
    const guard = <T>(call: () => T): T => {
      try {
        return call();
      } catch (cause) {
        if (!(cause instanceof WebAssembly.RuntimeError)) throw cause;
        // An allocation that has no way to fail stops the instance instead.
        isSound = false;
        throw new SortError('out-of-memory', 'could not allocate the memory for this call', {
          cause,
        });
      }
    };
    const end = () => {
      if (!isSound) return;
      bindings.abandon();
      this.keep(instance, bytes);
    };
    try {
      bytes = guard(() => bindings.begin(name, first, second, third, fresh));
    } catch (error) {
      end();
      throw error;
    }
    return { stint: () => guard(bindings.stint), end };
  }

  trim(): void {
    while (this.idle.length > 0) this.take();
  }

  private take(): Instance | undefined {
    const idle = this.idle.pop();
    if (idle?.timer) clearTimeout(idle.timer);
    if (idle) return idle;
    try {
      const bindings = this.bind();
      const { memory } = bindings.initSync({ module: this.module });
      bindings.start(SortError);
      return { bindings, memory, neededAt: Date.now() };
    } catch (failure) {
      this.failure = failure;
      return undefined;
    }
  }

  /** Small calls must not keep the memory of a large one alive. */
  private keep(instance: Instance, usedBytes: number): void {
    const heldBytes = instance.memory.buffer.byteLength;
    if (this.idle.push(instance) === 1 && heldBytes <= KEPT_BYTES) return;
    if (16 * usedBytes >= heldBytes) instance.neededAt = Date.now();
    const drop = () => {
      this.idle = this.idle.filter((other) => other !== instance);
    };
    const timer = setTimeout(drop, Math.max(0, instance.neededAt + IDLE_MS - Date.now()));
    instance.timer = timer;
    // Node and Deno would otherwise wait for it before they exit.
    (timer as { unref?(): void }).unref?.();
    (globalThis as { Deno?: { unrefTimer(timer: unknown): void } }).Deno?.unrefTimer(timer);
  }
}
