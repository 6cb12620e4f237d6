/** The objects that a watched method returns, and that are watched in turn. */
const MADE_BY = {
  createBuffer: 'buffer',
  createCommandEncoder: 'encoder',
  beginComputePass: 'pass',
};

/**
 * A `GPUDevice` on which every method call, and those of its queue, buffers, encoders and passes,
 * goes through `intercept(method, proceed, args, object)`. A method is named like 'queue.submit'.
 * `proceed` makes the real call, with the same arguments unless it is given others.
 */
export function watchDevice(device, intercept, overrides = {}) {
  const watched =
    (object, kind, name, method) =>
    (...args) => {
      const proceed = (...others) => method.apply(object, others.length > 0 ? others : args);
      const result = intercept(`${kind}.${name}`, proceed, args, object);
      return MADE_BY[name] ? patch(result, MADE_BY[name]) : result;
    };

  // WebGPU takes no proxy as an argument, so these objects get methods of their own instead.
  function patch(object, kind) {
    for (const name in object) {
      if (typeof object[name] === 'function')
        object[name] = watched(object, kind, name, object[name]);
    }
    return object;
  }

  const proxy = (object, kind, own = {}) =>
    new Proxy(object, {
      get(_, name) {
        if (Object.hasOwn(own, name)) return own[name];
        const member = object[name];
        return typeof member === 'function' && name !== 'constructor'
          ? watched(object, kind, name, member)
          : member;
      },
      set: (_, name, value) => Reflect.set(object, name, value),
    });

  return proxy(device, 'device', { queue: proxy(device.queue, 'queue'), ...overrides });
}
