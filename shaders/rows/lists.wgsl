// The lists of ragged rows that `bin.wgsl` makes. Bin b holds the rows for teams of 2^b threads, and
// the last two bins those for whole workgroups and those that are split into spans.

@export const WHOLE_BIN = 11u;
const SPLIT_BIN = WHOLE_BIN + 1u;

// Three totals, five arrays by bin, three words a row, and at `params.spans_at` two words a span.
@export const SPAN_COUNT_AT = 0u;
const SPAN_CURSOR_AT = 1u;
@export const TILE_COUNT_AT = 2u;
const ROW_COUNTS_AT = 16u;
const CURSORS_AT = 32u;
@export const KEPT_ROWS_AT = 48u;
@export const FIRST_ROW_AT = 64u;
@export const FIRST_TILE_AT = 80u;
@export const LIST_AT = 96u;
