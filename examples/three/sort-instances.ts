import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { createSorter } from 'wgsort';

interface Instances {
  /** An `InstancedMesh`, or a `Sprite` or `Mesh` with a `count`. It gets a geometry of its own. */
  object: THREE.Sprite | THREE.Mesh;
  /** An instance's centre, in the object's space. An `InstancedMesh` has it in its matrices. */
  centreOf?(instance: THREE.Node<'uint'>): THREE.Node<'vec3'>;
  /** How far an instance reaches from its centre, in world units. */
  radius: number;
  /** Called if the device is lost, after which `update` does nothing. */
  onLost(info: GPUDeviceLostInfo): void;
}

/**
 * Draws only the instances that are in sight, from back to front. Call `update` before each render.
 * Where the object's material has `instanceIndex`, it must use `instance`.
 */
export async function sortInstances(
  renderer: THREE.WebGPURenderer,
  { object, centreOf, radius, onLost }: Instances,
) {
  const mesh = object instanceof THREE.InstancedMesh ? object : undefined;
  if (!mesh && !centreOf) throw new TypeError('Only an InstancedMesh can do without centreOf.');
  // three.js has no public way to its device, or to an attribute's GPUBuffer.
  const backend = (await renderer.init()).backend as unknown as {
    device?: GPUDevice;
    get(attribute: object): { buffer: GPUBuffer };
  };
  const { device } = backend;
  if (!device) throw new Error('sortInstances needs WebGPU, but three.js fell back to WebGL.');
  let isLost = false;
  void device.lost.then((info) => {
    isLost = true;
    onLost(info);
  });

  const count = mesh?.instanceMatrix.count ?? object.count;
  const sorter = await createSorter({ device });
  // The camera looks down -z, so rising z is back to front.
  const job = await sorter.prepare({ op: 'argsort', dtype: 'f32', shape: [count], cull: true });
  // Depths are stored as their bits, since a shader cannot be relied on to make a NaN.
  const depths = TSL.instancedArray(count, 'uint');
  const order = TSL.instancedArray(count, 'uint');
  const drawArgs = new THREE.IndirectStorageBufferAttribute(new Uint32Array(5), 1);
  [depths.value.name, order.value.name, drawArgs.name] = ['depths', 'order', 'draw args'];
  // All sprites share one geometry.
  object.geometry = object.geometry.clone().setIndirect(drawArgs);
  object.frustumCulled = false;

  // three.js allocates a buffer when a pass first uses it.
  const vertices = (object.geometry.index ?? object.geometry.attributes.position).count;
  const allocate = TSL.Fn(() => {
    TSL.storage(drawArgs, 'uint').element(0).assign(vertices);
    order.element(0).assign(0);
  });
  renderer.compute(allocate().compute(1));

  // An InstancedMesh draws its attributes as they lie. Their arrays must stay so, for `setMatrixAt`
  // and raycasts, so only their GPU buffers are put in order, from a second upload.
  const reordered = [mesh?.instanceMatrix, mesh?.instanceColor].flatMap((drawn) => {
    if (!drawn) return [];
    const { array, itemSize, usage } = drawn;
    const stored = new THREE.StorageBufferAttribute(array, 1).setUsage(usage);
    // Its next buffer will be one that a pass can write, and that no draw uploads again.
    drawn.setUsage(THREE.StaticDrawUsage).dispose();
    const [to, from] = [drawn, stored].map((it) => TSL.storage(it, 'float'));
    // `storage` has set this, and three.js would then pad the colours.
    Object.assign(drawn, { isStorageInstancedBufferAttribute: false });
    const at = TSL.instanceIndex;
    const source = order.element(at.div(itemSize)).mul(itemSize).add(at.mod(itemSize));
    const gather = TSL.Fn(() => void to.element(at).assign(from.element(source)));
    return { drawn, stored, from, gather: gather().compute(array.length) };
  });
  const entry = (at: THREE.Node<'uint'>, n: number) => reordered[0].from.element(at.mul(16).add(n));
  centreOf ??= (at) => TSL.vec3(entry(at, 12), entry(at, 13), entry(at, 14));

  const filled = TSL.uniform(count, 'uint');
  const toView = TSL.uniform(new THREE.Matrix4());
  const frustum = new THREE.Frustum();
  const planes = frustum.planes.map(() => TSL.uniform(new THREE.Vector4()));
  const measure = TSL.Fn(() => {
    const centre = toView.mul(TSL.vec4(centreOf(TSL.instanceIndex), 1)).toVar();
    const margin = planes.map((plane) => plane.dot(centre)).reduce((a, b) => a.min(b));
    const bits = TSL.floatBitsToUint(centre.z) as unknown as THREE.Node<'uint'>;
    const isDrawn = margin.greaterThan(-radius).and(TSL.instanceIndex.lessThan(filled));
    depths.element(TSL.instanceIndex).assign(isDrawn.select(bits, TSL.uint(0xffffffff)));
  })().compute(count);

  // Each step submits to the queue that the render will, which runs them in order.
  const update = (camera: THREE.Camera) => {
    if (isLost) return;
    for (const moved of [camera, object]) moved.updateWorldMatrix(true, false);
    toView.value.multiplyMatrices(camera.matrixWorldInverse, object.matrixWorld);
    const { projectionMatrix, coordinateSystem, reversedDepth } = camera;
    frustum.setFromProjectionMatrix(projectionMatrix, coordinateSystem, reversedDepth);
    for (const [at, { normal, constant }] of frustum.planes.entries()) {
      planes[at].value.set(normal.x, normal.y, normal.z, constant);
    }
    filled.value = object.count;
    for (const { drawn, stored } of reordered) stored.version = drawn.version;
    renderer.compute(measure);

    const encoder = device.createCommandEncoder();
    job.encode(encoder, {
      keys: backend.get(depths.value).buffer,
      out: backend.get(order.value).buffer,
      visible: { buffer: backend.get(drawArgs).buffer, offset: 4 },
    });
    device.queue.submit([encoder.finish()]);
    for (const { gather } of reordered) renderer.compute(gather);
  };
  return { instance: order.element(TSL.instanceIndex), update, dispose: () => sorter.destroy() };
}
