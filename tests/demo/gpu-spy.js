import assert from 'node:assert/strict';

/** Runs in the page before its scripts: makes labelled buffers readable, and counts readbacks. */
export function spyOnGpu() {
  const buffers = new Map();
  const { createBuffer } = GPUDevice.prototype;
  const { mapAsync } = GPUBuffer.prototype;
  const { getCurrentTexture } = GPUCanvasContext.prototype;
  const spy = { frames: 0, readbacks: 0 };
  window.spy = spy;

  GPUDevice.prototype.createBuffer = function (descriptor) {
    const storage = descriptor.usage & GPUBufferUsage.STORAGE;
    const usage = descriptor.usage | (storage ? GPUBufferUsage.COPY_SRC : 0);
    const buffer = createBuffer.call(this, { ...descriptor, usage });
    buffers.set(descriptor.label, { device: this, buffer });
    return buffer;
  };
  GPUBuffer.prototype.mapAsync = function (...args) {
    spy.readbacks++;
    return mapAsync.apply(this, args);
  };
  GPUCanvasContext.prototype.getCurrentTexture = function () {
    spy.frames++;
    return getCurrentTexture.call(this);
  };

  spy.loseDevice = (label) => buffers.get(label).device.destroy();

  // Every copy is submitted before the first await, so all of them come from one frame.
  spy.read = (labels) =>
    Promise.all(
      labels.map(async (label) => {
        const { device, buffer } = buffers.get(label);
        const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
        const copy = createBuffer.call(device, { size: buffer.size, usage });
        const encoder = device.createCommandEncoder();
        encoder.copyBufferToBuffer(buffer, 0, copy, 0, buffer.size);
        device.queue.submit([encoder.finish()]);
        await mapAsync.call(copy, GPUMapMode.READ);
        return new Uint8Array(copy.getMappedRange()).toBase64();
      }),
    );
}

/**
 * Runs in the page before its scripts: animation frames come only from `stepFrame()`, since a
 * software adapter cannot keep up with sixty a second.
 */
export function holdFrames() {
  const request = requestAnimationFrame;
  let waiting = [];
  window.requestAnimationFrame = (callback) => waiting.push(callback);
  window.stepFrame = async () => {
    const now = await new Promise(request);
    const due = waiting;
    waiting = [];
    for (const callback of due) callback(now);
  };
}

/**
 * Runs in the page before its scripts. Between `gate.close()` and `gate.open()` nothing is read
 * back, so work on the GPU stays in flight; `gate.waiting` tells that some is.
 */
export function gateReadbacks() {
  const { mapAsync } = GPUBuffer.prototype;
  let closed;
  window.gate = {
    waiting: false,
    close() {
      closed ??= Promise.withResolvers();
    },
    open() {
      this.waiting = false;
      closed.resolve();
      closed = undefined;
    },
  };
  GPUBuffer.prototype.mapAsync = function (...args) {
    const mapped = mapAsync.apply(this, args);
    if (!closed) return mapped;
    window.gate.waiting = true;
    return Promise.all([mapped, closed.promise]).then(() => {});
  };
}

/** Runs `during` while the GPU work that `begin` starts is in flight. Needs `gateReadbacks`. */
export async function whileInFlight(page, begin, during) {
  await page.evaluate(() => window.gate.close());
  try {
    await begin();
    await page.waitForFunction(() => window.gate.waiting);
    await during();
  } finally {
    await page.evaluate(() => window.gate.open());
  }
}

/** Reads buffers by label, each as the typed array given for it. */
export async function readBuffers(page, types) {
  const labels = Object.keys(types);
  const contents = await page.evaluate((labels) => window.spy.read(labels), labels);
  const typed = (label, i) =>
    new types[label](Uint8Array.from(Buffer.from(contents[i], 'base64')).buffer);
  return Object.fromEntries(labels.map((label, i) => [label, typed(label, i)]));
}

/** The stable order of the keys that are not NaN; `sign` -1 makes it descend. */
export function stableOrder(keys, sign) {
  const slots = [...keys.keys()].filter((slot) => !Number.isNaN(keys[slot]));
  assert.ok(new Set(keys).size > slots.length / 2, 'the depths were never written');
  return Uint32Array.from(slots.sort((a, b) => sign * (keys[a] - keys[b])));
}
