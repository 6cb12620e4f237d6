import { create } from 'webgpu';
import * as wgsort from 'wgsort';
import { selfTest } from '../self-test.js';

// No reference to the GPU object is kept here, so the process must end by itself.
console.log(await selfTest(wgsort, { gpu: create([]), backend: 'gpu' }));
