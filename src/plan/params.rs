//! The uniform and the constants that Rust and WGSL share, each defined once for both.

macro_rules! shared_struct {
    ($(#[$outer:meta])* struct $name:ident { $($(#[$doc:meta])* $field:ident,)* }) => {
        $(#[$outer])*
        #[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub(crate) struct $name { $($(#[$doc])* pub $field: u32,)* }

        pub(super) const WGSL_STRUCT: &str =
            concat!("struct ", stringify!($name), " {", $(stringify!($field), ":u32,",)* "}\n");
    };
}

macro_rules! shared_constants {
    ($($(#[$doc:meta])* $name:ident = $value:literal;)*) => {
        $($(#[$doc])* #[allow(dead_code, reason = "only WGSL reads some")]
        pub(super) const $name: u32 = $value;)*

        pub(super) const WGSL_CONSTANTS: &str =
            concat!($("const ", stringify!($name), "=", stringify!($value), "u;\n",)*);
    };
}

shared_struct! {
    /// The uniform of one step, at most 256 bytes.
    struct Params {
        /// Bit 0 says that the keys' input and output are one range, bit 1 the same of the payload.
        /// The input is then a placeholder. The executor adds the bits for a caller's buffers.
        in_place,
        /// Set by the executor: the word of the `Input::Count` binding that holds the count.
        count_word,

        /// The fields of an `Encoding`, as words.
        flip_low,
        flip_high,
        mask_low,
        mask_high,
        nan_low,
        nan_high,
        infinity,
        /// What a negative float's magnitude is subtracted from: 0, or -1 to put -0 below +0.
        negative_zero,

        /// Whether the one row's length is in `bins`, and `length` only its capacity.
        counted,
        rows,
        length,
        inner,
        total,
        /// `TEAM_BINS`, `WHOLE_BIN` or `SPLIT_BIN`: how workgroups divide the rows.
        bin,
        team_threads,
        /// The most keys in a span, where the kernel's tile does not decide that.
        span,
        /// Where the list of spans starts in `bins`.
        spans_at,

        /// Binning: the keys a team's thread holds, and the longest rows for teams and workgroups.
        team_items,
        team_limit,
        whole_limit,
        span_capacity,

        /// One of the kernel's own `FILL_`, `GATHER_`, `BIN_`, or `SELECT_` constants.
        mode,
        write_keys,
        /// `NO_PAYLOAD`, `INDICES`, `VALUES` or `ADDRESSES`.
        payload,
        /// The length of the sorted runs that a merge or bitonic stage joins.
        run,
        /// Radix sort and select: a code's lowest bit. Elsewhere the logarithm of a stride or width.
        shift,
        digits,
        step,
        steps,
        group_bits,
        /// A row of at most this many groups has no scan: each tile sums the groups itself.
        unscanned_groups,

        /// 0 unless the output rows are cut to top-k.
        k,
        kth,
        searches,
        tallies_at,
        pad_low,
        pad_high,
    }
}

shared_constants! {
    NO_PAYLOAD = 0;
    /// Made by the kernel: each key's position in its row.
    INDICES = 1;
    VALUES = 2;
    /// Made by the kernel: each key's position in the buffer.
    ADDRESSES = 3;

    FILL_ZEROS = 0;
    FILL_POSITIONS = 1;
    FILL_COUNT = 2;

    GATHER_PLAIN = 0;
    GATHER_WIDENED = 1;
    GATHER_NULLABLE = 2;
    /// Turns validity bytes into 0 and 1.
    GATHER_FLAGS = 3;

    BIN_COUNT = 0;
    BIN_LIST = 1;

    /// The workgroups that share the scan of one row's table.
    SCAN_SLICES = 64;

    SELECT_PARTITION = 0;
    SELECT_TOP = 1;
    SELECT_QUANTILES = 2;
    PIVOT_WORDS = 8;

    /// All the bins below `WHOLE_BIN`, one for each size of team.
    TEAM_BINS = 0;
    WHOLE_BIN = 11;
    SPLIT_BIN = 12;

    /// The words of `bins`: three totals, five arrays by bin, then three words a row.
    SPAN_COUNT_AT = 0;
    SPAN_CURSOR_AT = 1;
    TILE_COUNT_AT = 2;
    ROW_COUNTS_AT = 16;
    CURSORS_AT = 32;
    KEPT_ROWS_AT = 48;
    FIRST_ROW_AT = 64;
    FIRST_TILE_AT = 80;
    LIST_AT = 96;
}
