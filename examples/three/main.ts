import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { Fn, instancedArray, instanceIndex, uniform, uv } from 'three/tsl';
import * as THREE from 'three/webgpu';
import { createSorter } from 'wgsort';

const COUNT = 6000;

/** Three interlocked rings, so that no fixed order is right from every side. */
function makeRings() {
  const positions = new Float32Array(4 * COUNT);
  const colours = new Float32Array(4 * COUNT);
  const hues = ['#2dd4dc', '#ff5c8a', '#ffab40'].map((hex) => new THREE.Color(hex));
  const point = new THREE.Vector3();
  for (let i = 0; i < COUNT; i++) {
    const ring = Math.floor((3 * i) / COUNT);
    const along = 2 * Math.PI * Math.random();
    const onRing = [1.5 * Math.cos(along), 0.8 * Math.sin(along), 0];
    point.randomDirection();
    const shade = hues[ring].clone().multiplyScalar(0.55 + 0.45 * point.y);
    point.multiplyScalar(0.17).toArray(positions, 4 * i);
    for (let axis = 0; axis < 3; axis++) positions[4 * i + axis] += onRing[(axis + ring) % 3];
    positions[4 * i + 3] = 1;
    shade.toArray(colours, 4 * i);
  }
  return { positions, colours };
}

/** three.js has no public way to an attribute's GPUBuffer. It exists once a pass has used it. */
function bufferOf(renderer: THREE.WebGPURenderer, attribute: THREE.BufferAttribute): GPUBuffer {
  const backend = renderer.backend as unknown as { get(key: object): { buffer: GPUBuffer } };
  return backend.get(attribute).buffer;
}

const LOST = 'The GPU was lost, so nothing is being sorted. Reload the page to start again.';
const say = (status: string) => document.querySelector('[role=status]')?.replaceChildren(status);

async function start(): Promise<string> {
  const adapter = await navigator.gpu?.requestAdapter();
  const canvas = document.querySelector('canvas');
  if (!adapter || !canvas) return 'This example needs WebGPU, which this browser does not offer.';

  // three.js and wgsort share one device. With subgroups, where there are any, sorts are faster.
  const device = await adapter.requestDevice({
    requiredFeatures: [...adapter.features] as GPUFeatureName[],
  });
  let isLost = false;
  void device.lost.then(() => {
    isLost = true;
    say(LOST);
  });
  const renderer = await new THREE.WebGPURenderer({ canvas, device, alpha: false }).init();
  const sorter = await createSorter({ device });
  // The camera looks down -z, so rising z is back to front.
  const job = await sorter.prepare({ op: 'argsort', dtype: 'f32', shape: [COUNT] });

  const rings = makeRings();
  const positions = instancedArray(rings.positions, 'vec4');
  const colours = instancedArray(rings.colours, 'vec4');
  const depths = instancedArray(COUNT, 'float');
  const order = instancedArray(COUNT, 'uint');
  for (const [name, node] of Object.entries({ positions, colours, depths, order })) {
    node.value.name = name;
  }

  const camera = new THREE.PerspectiveCamera(45);
  camera.position.set(3, 2.2, 4.2);
  const controls = new OrbitControls(camera, canvas);
  controls.autoRotate = !matchMedia('(prefers-reduced-motion: reduce)').matches;
  const view = uniform(camera.matrixWorldInverse);
  const measure = Fn(() => {
    depths.element(instanceIndex).assign(view.mul(positions.element(instanceIndex)).z);
  })().compute(COUNT);

  // Touching `order` once makes three.js allocate it.
  renderer.compute(
    Fn(() => {
      order.element(instanceIndex).assign(instanceIndex);
    })().compute(COUNT),
  );

  // Instance i draws particle order[i], and the GPU blends instances in turn.
  const particle = order.element(instanceIndex);
  const material = new THREE.SpriteNodeMaterial({ transparent: true, depthWrite: false });
  material.positionNode = positions.element(particle).xyz;
  material.colorNode = colours.element(particle).xyz.toVarying();
  material.opacityNode = uv().distance(0.5).lessThan(0.5).select(0.6, 0);
  const particles = new THREE.Sprite(material);
  material.scaleNode = uniform(0.09);
  particles.count = COUNT;
  particles.frustumCulled = false;
  const scene = new THREE.Scene().add(particles);

  const resize = () => {
    renderer.setPixelRatio(devicePixelRatio);
    renderer.setSize(innerWidth, innerHeight);
    camera.aspect = innerWidth / innerHeight;
    camera.zoom = Math.min(camera.aspect, 1);
    camera.updateProjectionMatrix();
  };
  addEventListener('resize', resize);
  resize();

  // Each of the three steps submits to the same queue, which runs them in order.
  renderer.setAnimationLoop(() => {
    if (isLost) return;
    controls.update();
    camera.updateMatrixWorld();
    renderer.compute(measure);

    const encoder = device.createCommandEncoder();
    job.encode(encoder, {
      keys: bufferOf(renderer, depths.value),
      out: bufferOf(renderer, order.value),
    });
    device.queue.submit([encoder.finish()]);

    renderer.render(scene, camera);
  });
  return isLost ? LOST : `Sorting ${COUNT} particles in every frame.`;
}

say(await start().catch(String));
