// Every target. A run measures whatever the chosen rows name, once each.

import { CHANGE_TARGETS } from './changes.js';
import { COST_TARGETS } from './costs.js';
import { CPU_TARGETS } from './cpu.js';
import { GPU_TARGETS } from './gpu.js';
import { GROUP_TARGETS } from './groups.js';
import { KEPT_TARGETS } from './kept.js';
import { TABLE_TARGETS } from './tables.js';

export const TARGETS = [
  ...GPU_TARGETS,
  ...CPU_TARGETS,
  ...TABLE_TARGETS,
  ...KEPT_TARGETS,
  ...GROUP_TARGETS,
  ...CHANGE_TARGETS,
  ...COST_TARGETS,
];
