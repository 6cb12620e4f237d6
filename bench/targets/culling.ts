// Jobs that cull (D1).

import { againstOurs, flat, type Target } from './rows.js';

const DEPTHS = flat('argsort', 'f32', 2 ** 22);

export const CULLING_TARGETS: Target[] = [
  {
    id: 'D1',
    title: 'A culling argsort, against our argsort of all the depths',
    rows: [
      againstOurs({ ...DEPTHS, visible: 0.25 }, { visible: undefined }, 0.5),
      againstOurs({ ...DEPTHS, visible: 1 }, { visible: undefined }, 1.1),
    ],
  },
];
