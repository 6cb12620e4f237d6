import { watchDevice } from './watched-device.js';

const HARDWARE_INFO = {
  vendor: 'test',
  architecture: 'faulty',
  device: '',
  description: '',
  isFallbackAdapter: false,
};

const nextTask = () => scheduler.postTask(() => {});

/** Comes after any turn that the package has given, which a task need not. */
function nextMessage() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
  });
}

let deviceWasUsed = false;
const unanswered = [];

/** Waits until the background work on these devices has run its course. */
export async function untilIdle() {
  do {
    await Promise.allSettled(unanswered.splice(0));
    await nextTask();
    // Work may give one turn before it uses the device, and another as it starts to.
    await nextMessage().then(nextMessage);
  } while (unanswered.length > 0);
  deviceWasUsed = false;
}

/**
 * Runs `action` under a clock on which only the CPU takes time, so that `'auto'` wants the GPU. It
 * stands still from any use of a device until `untilIdle`.
 */
export async function withSlowCpu(action) {
  let time = 0;
  deviceWasUsed = false;
  performance.now = () => {
    if (!deviceWasUsed) time += 20;
    return time;
  };
  try {
    return await action();
  } finally {
    delete performance.now;
  }
}

/** For each method, a way to make the real call fail WebGPU's validation. */
const INVALID_CALLS = {
  'device.createBuffer': (proceed, [descriptor]) => proceed({ ...descriptor, usage: 0 }),
  'device.createBindGroup': (proceed, [descriptor]) => proceed({ ...descriptor, entries: [] }),
  'device.createBindGroupLayout': (proceed) =>
    proceed({ entries: [{ binding: 0, visibility: 0 }] }),
  'queue.writeBuffer': (proceed, [buffer, , ...data]) => proceed(buffer, 1, ...data),
  'queue.submit': (proceed, [commands]) => proceed([...commands, ...commands]),
  'buffer.mapAsync': (proceed, [mode]) => proceed(mode, 1),
  'encoder.copyBufferToBuffer': (proceed, [source]) => proceed(source, 0, source, 0, 4),
  'pass.dispatchWorkgroups': (proceed) => proceed(2 ** 32 - 1),
};

/** Methods that clean up or report errors, and that the specification gives no way to throw. */
const NEVER_THROWS = /ErrorScope|destroy|unmap|pass\.end/;

/**
 * The kinds of fault. `at` says where one can strike, `strike` stands in for that call, and `codes`
 * are the `SortError` codes that may report it.
 */
export const FAULTS = {
  'a lost device': {
    codes: ['device-lost'],
    // Commands are only being recorded there, so it would be the same as at the next submit.
    at: (method) => !/^pass|^encoder|pushErrorScope/.test(method),
    strike({ device, proceed }) {
      device.lose();
      return proceed();
    },
  },
  'a failed allocation': {
    codes: ['out-of-memory'],
    at: (method) => method === 'device.createBuffer',
    strike: ({ device, proceed, args }) =>
      device.failAllocation(() => proceed({ ...args[0], usage: 0 })),
  },
  'a validation error': {
    codes: ['gpu-fault'],
    at: (method) => method in INVALID_CALLS,
    strike: ({ method, proceed, args }) => INVALID_CALLS[method](proceed, args),
  },
  'a shader that does not compile': {
    codes: ['gpu-fault'],
    at: (method) => method === 'device.createShaderModule',
    strike: ({ proceed, args }) => proceed({ ...args[0], code: 'not a shader' }),
  },
  'an exception': {
    codes: ['gpu-fault', 'out-of-memory'],
    at: (method) => !NEVER_THROWS.test(method),
    strike() {
      throw new DOMException('planted', 'OperationError');
    },
  },
};

/**
 * A `GPU` whose devices can be made to fail. They all run on one real device, which keeps its
 * compiled kernels, so a loss is acted out as the specification describes it.
 */
export class FaultyGpu {
  /** Stands in for each method call. It gets `{ device, method, proceed, args, object }`. */
  onCall = ({ proceed }) => proceed();
  devices = [];
  /** Buffers that were made and not yet destroyed. */
  buffers = new Set();

  /**
   * `'auto'` avoids software adapters, so tests of it need `asHardware`. A real GPU always loses its
   * name, since an NVIDIA card would otherwise use no subgroup kernel.
   */
  constructor(real, { asHardware = false, lowerLimits = {} } = {}) {
    const { subgroupMinSize, subgroupMaxSize, isFallbackAdapter } = real.adapterInfo;
    const disguise = { ...HARDWARE_INFO, subgroupMinSize, subgroupMaxSize };
    this.real = real;
    this.info = asHardware || !isFallbackAdapter ? disguise : real.adapterInfo;
    this.limits = new Proxy(real.limits, {
      get: (limits, name) => lowerLimits[name] ?? limits[name],
    });
  }

  async requestAdapter() {
    const { real, limits, info } = this;
    return { features: real.features, limits, info, requestDevice: async () => this.#makeDevice() };
  }

  #makeDevice() {
    const { real, limits, info: adapterInfo } = this;
    const lost = Promise.withResolvers();
    const scopes = [];
    const device = {
      isLost: false,
      lost: lost.promise,
      lose(reason = 'unknown') {
        device.isLost = true;
        // A real device reports its loss in a later task.
        nextTask().then(() => lost.resolve({ reason, message: 'planted' }));
      },
      failAllocation(makeInvalidBuffer) {
        const scope = scopes.findLast(({ filter }) => filter === 'out-of-memory');
        if (scope) scope.error ??= new GPUOutOfMemoryError('planted');
        return quietly(real, makeInvalidBuffer);
      },
    };
    this.devices.push(device);

    const behave = (method, proceed, args, object) => {
      if (method === 'device.destroy') return device.lose('destroyed');
      if (method === 'device.pushErrorScope') scopes.push({ filter: args[0] });
      if (method === 'device.popErrorScope') {
        const scope = scopes.pop();
        return proceed().then((error) => (device.isLost ? null : (scope.error ?? error)));
      }
      if (method === 'buffer.destroy') this.buffers.delete(object);
      if (device.isLost && /submit|writeBuffer/.test(method)) return;
      if (device.isLost && method === 'buffer.mapAsync')
        return Promise.reject(new DOMException('lost', 'AbortError'));
      const result = proceed();
      if (method === 'device.createBuffer') this.buffers.add(result);
      if (method === 'device.createComputePipelineAsync')
        result.then(
          (pipeline) => KEPT.push(pipeline),
          () => {},
        );
      return result;
    };
    const intercept = (method, realCall, args, object) => {
      const proceed = (...others) => {
        const result = behave(method, () => realCall(...others), args, object);
        if (result instanceof Promise) unanswered.push(result);
        return result;
      };
      deviceWasUsed = true;
      return this.onCall({ device, method, proceed, args, object });
    };
    return watchDevice(real, intercept, { adapterInfo, limits, lost: lost.promise });
  }
}

/** While a pipeline lives, Chromium hands it out again instead of compiling the same source. */
const KEPT = [];

function quietly(device, action) {
  device.pushErrorScope('validation');
  const result = action();
  device.popErrorScope();
  return result;
}
