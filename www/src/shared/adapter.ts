export interface Adapter {
  kind: 'hardware' | 'software' | 'none';
  name: string;
  /** What a visitor should know before reading any timing. */
  note: string;
  /** With kind `none`, the cause. */
  whyNone?: string;
}

const SOFTWARE = /swiftshader|llvmpipe|lavapipe|basic render|\bwarp\b/i;

const requestAdapter = () => navigator.gpu?.requestAdapter({ powerPreference: 'high-performance' });

function whyNoAdapter(): string {
  if (!isSecureContext) return 'Browsers offer WebGPU only over HTTPS or on localhost.';
  if (!navigator.gpu) return 'This browser has no WebGPU, or it is switched off.';
  return 'This browser has WebGPU but offers no adapter: its GPU or driver may be blocked.';
}

export function noAdapter(whyNone: string): Adapter {
  const note = `${whyNone} wgsort gives the same results on the CPU, so Race, Table and Pixels still run.`;
  return { kind: 'none', name: 'No WebGPU: on the CPU', note, whyNone };
}

export async function findAdapter(): Promise<Adapter> {
  const adapter = await requestAdapter();
  if (!adapter) return noAdapter(whyNoAdapter());
  const { description, vendor, architecture, isFallbackAdapter } = adapter.info;
  const name = description || `${vendor} ${architecture}`.trim() || 'Unnamed GPU';
  if (!isFallbackAdapter && !SOFTWARE.test(name)) return { kind: 'hardware', name, note: '' };
  return {
    kind: 'software',
    name: `${name} (software)`,
    note: 'This is a software adapter: the CPU stands in for a GPU. Results are exact, but GPU times say nothing about real hardware, and sizes start small.',
  };
}

/** A device of the page's own, with the features and limits that make sorts faster. */
export async function requestDevice(): Promise<GPUDevice> {
  const adapter = await requestAdapter();
  if (!adapter) throw new Error(whyNoAdapter());
  const { maxComputeWorkgroupStorageSize, maxStorageBufferBindingSize, maxBufferSize } =
    adapter.limits;
  return adapter.requestDevice({
    requiredFeatures: adapter.features.has('subgroups') ? ['subgroups'] : [],
    requiredLimits: { maxComputeWorkgroupStorageSize, maxStorageBufferBindingSize, maxBufferSize },
  });
}
