import { createSorter, type Sorter } from 'wgsort';
import { requestDevice } from '../../shared/adapter.ts';

export interface Gpu {
  device: GPUDevice;
  sorter: Sorter;
  context: GPUCanvasContext;
}

/** A device that draws to `canvas` until it is lost, or until `signal` aborts. */
export async function openGpu(
  canvas: HTMLCanvasElement,
  signal: AbortSignal,
  onLost: () => void,
): Promise<Gpu> {
  const context = canvas.getContext('webgpu');
  if (!context) throw new Error('This browser gives no WebGPU canvas.');
  const device = await requestDevice();
  const sorter = await createSorter({ device });
  signal.addEventListener('abort', () => device.destroy());
  void device.lost.then(() => {
    sorter.destroy();
    onLost();
  });
  const format = navigator.gpu.getPreferredCanvasFormat();
  context.configure({ device, format, alphaMode: 'premultiplied' });
  return { device, sorter, context };
}
