// A call on a table, with the other ways to do its work and an exact check.

import type { Sorter } from 'wgsort';
import type { Contender } from '../../measure.js';
import type { Attempt } from '../wall-time.js';

export interface TableProblem<Output = unknown> {
  ours(sorter: Sorter): Promise<unknown>;
  rivals?: { [Name in Contender]?: () => Output };
  /** Contenders that need setting up, or a check of their own. */
  prepared?: { [Name in Contender]?: (sorter: Sorter) => Promise<Attempt> };
  isRight(output: Output): boolean;
}
