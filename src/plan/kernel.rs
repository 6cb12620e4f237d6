//! The kernels, and how a variant's WGSL is put together from the files in `shaders/`.

use super::Subgroups;
use super::params::{WGSL_CONSTANTS, WGSL_STRUCT};
use super::tuning::Tile;
use std::fmt::Write;

/// A shader file as `build.rs` left it: one statement a line, with no comments or indentation.
macro_rules! shaders {
    ($($name:literal),*) => { &[$(include_str!(concat!(env!("OUT_DIR"), "/", $name, ".wgsl"))),*] };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Program {
    Fill,
    Gather {
        bits: u32,
    },
    Transpose,
    Bin,
    /// `narrow` codes have at most 16 bits.
    MergeTile {
        narrow: bool,
    },
    MergePass,
    MergeWide,
    BitonicTile,
    BitonicStride,
    /// If `noting`, it also notes which digits vary.
    RadixCount {
        radix: Radix,
        noting: bool,
    },
    RadixScan(Radix),
    RadixScatter {
        radix: Radix,
        ranking: Ranking,
        keys: bool,
        payload: bool,
    },
    RadixWhole {
        radix: Radix,
        ranking: Ranking,
        payload: bool,
    },
    SelectShort {
        top: bool,
    },
    SelectWhole {
        digit_bits: u32,
        top: bool,
    },
    SelectSplit {
        digit_bits: u32,
        placing: bool,
        top: bool,
    },
    Pick,
    Pad,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Radix {
    pub digit_bits: u32,
    /// The keys that each line of the table counts.
    pub tile_keys: u32,
    /// Whether a workgroup may have to take more than one piece of work.
    pub loops: bool,
    /// Whether binding 7 says which digits vary, so that the others are skipped.
    pub skipping: bool,
}

/// How a radix scatter ranks the keys of a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Ranking {
    Arrival,
    Ballots(Subgroups),
    Masks,
}

/// How a kernel reads keys. Direction and the rest of an encoding are parameters, not variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct KeyFormat {
    /// The width of a key in the input buffer. Narrow keys are widened to 32 bits in scratch.
    pub stored_bits: u32,
    pub float: bool,
}

impl KeyFormat {
    /// For kernels that only move words.
    pub const WORDS: Self = Self { stored_bits: 32, float: false };
}

/// One variant of one shader: the key of the pipeline cache.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Kernel {
    pub(super) program: Program,
    pub(super) tile: Tile,
    pub(super) keys: KeyFormat,
    pub(super) ragged: bool,
}

impl Kernel {
    pub fn name(&self) -> &'static str {
        self.files().0
    }

    /// Whether the first two storage bindings are read-only. They can be where only scratch is
    /// read or only scratch is written, so that no buffer of the caller's is bound both ways.
    pub fn has_read_only_inputs(&self) -> bool {
        matches!(
            self.program,
            Program::Transpose
                | Program::MergePass
                | Program::MergeWide
                | Program::RadixCount { .. }
                | Program::RadixScatter { .. }
                | Program::SelectSplit { placing: false, .. }
        )
    }

    pub(super) fn ranking(&self) -> Option<Ranking> {
        match self.program {
            Program::RadixScatter { ranking, .. } | Program::RadixWhole { ranking, .. } => {
                Some(ranking)
            }
            _ => None,
        }
    }

    fn subgroups(&self) -> Option<Subgroups> {
        if let Some(Ranking::Ballots(subgroups)) = self.ranking() { Some(subgroups) } else { None }
    }

    fn files(&self) -> (&'static str, &'static [&'static str]) {
        match self.program {
            Program::Fill => ("fill", shaders!("fill")),
            Program::Gather { .. } => ("gather", shaders!("gather")),
            Program::Transpose => ("transpose", shaders!("transpose")),
            Program::Bin => ("bin", shaders!("bin")),
            Program::MergeTile { .. } => {
                ("merge tile", shaders!("teams", "merge/runs", "merge/tile"))
            }
            Program::MergePass => ("merge pass", shaders!("merge/runs", "merge/pass")),
            Program::MergeWide => ("merge wide", shaders!("merge/wide")),
            Program::BitonicTile => {
                ("bitonic tile", shaders!("teams", "bitonic/network", "bitonic/tile"))
            }
            Program::BitonicStride => {
                ("bitonic stride", shaders!("bitonic/network", "bitonic/stride"))
            }
            Program::RadixCount { .. } => {
                ("radix count", shaders!("scan", "radix/passes", "radix/count"))
            }
            Program::RadixScan(_) => ("radix scan", shaders!("scan", "radix/passes", "radix/scan")),
            Program::RadixScatter { .. } => {
                ("radix scatter", shaders!("scan", "radix/passes", "radix/rank", "radix/scatter"))
            }
            Program::RadixWhole { .. } => {
                ("radix whole", shaders!("scan", "radix/passes", "radix/rank", "radix/whole"))
            }
            Program::SelectShort { .. } => {
                ("select short", shaders!("teams", "scan", "select/pivot", "select/short"))
            }
            Program::SelectWhole { .. } => (
                "select whole",
                shaders!("scan", "select/pivot", "select/tile", "select/digits", "select/whole"),
            ),
            Program::SelectSplit { .. } => (
                "select split",
                shaders!(
                    "scan",
                    "select/pivot",
                    "select/tile",
                    "select/digits",
                    "select/quantile",
                    "select/split"
                ),
            ),
            Program::Pick => ("pick", shaders!("select/quantile", "select/pick")),
            Program::Pad => ("pad", shaders!("select/pad")),
        }
    }

    fn radix(&self) -> Option<Radix> {
        match self.program {
            Program::RadixCount { radix, .. }
            | Program::RadixScan(radix)
            | Program::RadixScatter { radix, .. }
            | Program::RadixWhole { radix, .. } => Some(radix),
            _ => None,
        }
    }

    fn numbers(&self) -> Vec<(&'static str, u32)> {
        let Tile { threads, items } = self.tile;
        let mut numbers =
            vec![("THREADS", threads), ("ITEMS", items), ("STORED_BITS", self.keys.stored_bits)];
        if let Some(radix) = self.radix() {
            numbers.extend([("DIGIT_BITS", radix.digit_bits), ("RADIX_TILE", radix.tile_keys)]);
        }
        match self.program {
            Program::Gather { bits } => numbers.push(("BITS", bits)),
            Program::SelectWhole { digit_bits, .. } | Program::SelectSplit { digit_bits, .. } => {
                numbers.push(("DIGIT_BITS", digit_bits));
            }
            _ => {}
        }
        numbers
    }

    fn switches(&self) -> Vec<(&'static str, bool)> {
        let mut switches = vec![("FLOAT", self.keys.float), ("RAGGED", self.ragged)];
        if let Some(radix) = self.radix() {
            switches.extend([("LOOPS", radix.loops), ("SKIPPING", radix.skipping)]);
        }
        match self.ranking() {
            Some(Ranking::Arrival) => switches.push(("RANKING_ARRIVAL", true)),
            Some(Ranking::Ballots(subgroups)) => switches
                .extend([("RANKING_BALLOTS", true), ("WIDE_SUBGROUPS", subgroups.max_lanes > 32)]),
            Some(Ranking::Masks) => switches.push(("RANKING_MASKS", true)),
            None => {}
        }
        let own: &[_] = match self.program {
            Program::MergeTile { narrow } => &[("NARROW", narrow)],
            Program::RadixCount { noting, .. } => &[("NOTING", noting)],
            Program::RadixScatter { keys, payload, .. } => {
                &[("WRITE_KEYS", keys), ("HAS_PAYLOAD", payload)]
            }
            Program::RadixWhole { payload, .. } => &[("HAS_PAYLOAD", payload)],
            Program::SelectShort { top } | Program::SelectWhole { top, .. } => &[("TOP", top)],
            Program::SelectSplit { placing, top, .. } => &[("TOP", top), ("PLACING", placing)],
            _ => &[],
        };
        switches.extend_from_slice(own);
        switches
    }

    /// The constants that make this variant, as WGSL.
    pub(super) fn choices(&self) -> String {
        let mut choices = String::new();
        // Writing to a `String` cannot fail.
        for (name, number) in self.numbers() {
            _ = writeln!(choices, "const {name} = {number}u;");
        }
        for (name, on) in self.switches() {
            _ = writeln!(choices, "const {name} = {on};");
        }
        choices
    }

    fn header(&self) -> String {
        let mut header = String::new();
        if self.subgroups().is_some_and(|subgroups| subgroups.needs_enable) {
            // Whole subgroups take their turn at ranking, which the analysis cannot see.
            header.push_str("enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n");
        }
        header + &self.choices() + WGSL_CONSTANTS + WGSL_STRUCT
    }

    /// Unless `unrolled`, loops are left to the compiler.
    pub fn source(&self, unrolled: bool) -> String {
        let keys: &[&str] =
            if self.keys.stored_bits == 64 { shaders!("key64") } else { shaders!("key32") };
        let shared: &[&str] = if self.has_read_only_inputs() {
            shaders!("inputs_read_only", "io", "rows")
        } else {
            shaders!("inputs_writable", "io", "rows")
        };
        let ranking: &[&str] = match self.ranking() {
            Some(Ranking::Arrival) => shaders!("radix/settle", "radix/rank_arrival"),
            Some(Ranking::Ballots(_)) => shaders!("radix/settle", "radix/rank_ballots"),
            Some(Ranking::Masks) => shaders!("radix/rank_masks"),
            None => &[],
        };
        let mut source = self.header();
        for file in [keys, shared, self.files().1, ranking].concat() {
            if unrolled {
                unroll(file, self.tile.items, &mut source);
            } else {
                source.push_str(file);
            }
        }
        source
    }
}

/// Writes out every loop of the form `for (var x = 0u; x < ITEMS; x++) {`. A thread's arrays stay
/// in registers only if every index is a constant, and not every compiler unrolls by itself.
fn unroll(mut code: &str, items: u32, out: &mut String) {
    while let Some((line, rest)) = code.split_once('\n') {
        code = rest;
        let header = line.strip_prefix("for (var ").and_then(|header| header.split_once(" = 0u; "));
        let Some((counter, _)) = header.filter(|(_, test)| test.contains(" < ITEMS; ")) else {
            out.push_str(line);
            out.push('\n');
            continue;
        };
        let mut depth = 1;
        let end = rest.bytes().position(|byte| {
            depth += i32::from(byte == b'{') - i32::from(byte == b'}');
            depth == 0
        });
        let (body, after) = rest.split_at(end.unwrap_or(0));
        for item in 0..items {
            _ = writeln!(out, "{{ let {counter} = {item}u;");
            unroll(body, items, out);
            out.push_str("}\n");
        }
        code = after.strip_prefix('}').unwrap_or(after);
    }
}
