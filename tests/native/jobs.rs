//! Prepared jobs. Each check covers every byte of every buffer, so it also catches stray writes.

use wgsort::wgpu::{BufferDescriptor, BufferUsages};
use wgsort::{Algorithm, Buffers, Error};

use crate::support::Pattern::*;
use crate::support::recording::*;
use crate::support::*;

const APART: Placement = Placement { shared: false, in_place: false, count: None };
const SHARED: Placement = Placement { shared: true, ..APART };
const IN_PLACE: Placement = Placement { in_place: true, ..APART };
const SHARED_IN_PLACE: Placement = Placement { shared: true, ..IN_PLACE };

const SELECTIONS: [Op; 4] =
    [Op::Partition(7), Op::Argpartition(-3), Op::TopK(9), Op::UnsortedTopK(9)];

fn layouts() -> [Layout; 4] {
    let ragged = Layout::ragged([3, 0, 4_099, 1, 70]);
    [Layout::flat(301), Layout::flat(9_001), Layout::dense(&[3, 301, 5], 1), ragged]
}

fn counts(counts: &[u32], placement: Placement) -> Vec<Placement> {
    counts.iter().map(|&count| Placement { count: Some(count), ..placement }).collect()
}

#[test]
fn sorts_apart_in_place_and_in_one_buffer() {
    for layout in layouts() {
        let case = Case::new(Hard, F32, layout);
        for op in SORTS {
            check_job(&PORTABLE, &case, op, &[APART, SHARED, IN_PLACE, SHARED_IN_PLACE]);
        }
    }
}

#[test]
fn every_algorithm_in_place() {
    for algorithm in FORCED {
        for layout in layouts().into_iter().chain([Layout::flat(20_001)]) {
            let case = Case::new(Hard, F32, layout).algorithm(algorithm);
            check_job(&PORTABLE, &case, Op::SortByKey(U32), &[IN_PLACE]);
        }
    }
}

#[test]
fn any_number_of_radix_passes_in_place() {
    for key_bits in [0, 8, 16, 24].map(Some) {
        let case = Case::flat(Random, U32, 9_001).order(Order { key_bits, ..Order::default() });
        check_job(&PORTABLE, &case.algorithm(Algorithm::Radix), Op::SortByKey(U32), &[IN_PLACE]);
    }
    for pattern in [Equal, Sawtooth, Falling] {
        let case = Case::flat(pattern, U32, 9_001).algorithm(Algorithm::Radix);
        check_job(&PORTABLE, &case, Op::SortByKey(U32), &[IN_PLACE]);
    }
}

#[test]
fn selections() {
    for layout in layouts() {
        let case = Case::new(Hard, F32, layout).descending(true);
        for op in SELECTIONS {
            check_job(&PORTABLE, &case, op, &[APART, SHARED]);
        }
    }
}

#[test]
fn counts_limit_sorts() {
    let all = [9_001, 0, 1, 2, 300, 4_097, 9_000, 9_002, u32::MAX];
    for algorithm in ALGORITHMS {
        let case = Case::flat(Hard, F32, 9_001).algorithm(algorithm);
        check_job(&PORTABLE, &case, Op::SortWithIndices, &counts(&all, APART));
        check_job(&PORTABLE, &case, Op::SortByKey(U32), &counts(&all, SHARED_IN_PLACE));
    }
    check_job(&PORTABLE, &Case::flat(Hard, F32, 301), Op::Sort, &counts(&all, IN_PLACE));
    for algorithm in [Algorithm::Merge, Algorithm::Radix] {
        let case = Case::flat(Hard, F32, 40_001).algorithm(algorithm);
        for target in [&SUBGROUPS, &FEW_WORKGROUPS] {
            check_job(target, &case, Op::SortWithIndices, &counts(&[0, 400, 33_333], APART));
        }
    }
}

#[test]
fn counts_limit_selections() {
    for length in [101, 40_001] {
        let case = Case::flat(Hard, F32, length);
        for op in SELECTIONS {
            check_job(&PORTABLE, &case, op, &counts(&[0, 1, 7, 8, 100, 20_000, u32::MAX], SHARED));
        }
    }
}

#[test]
fn narrow_outputs_keep_the_rest_of_their_last_word() {
    for dtype in [U8, F16] {
        for length in [301, 9_001] {
            let case = Case::flat(Hard, dtype, length);
            let placements = [vec![APART, IN_PLACE], counts(&[1, 2, 299], IN_PLACE)].concat();
            for op in [Op::Sort, Op::SortByKey(U8)] {
                check_job(&PORTABLE, &case, op, &placements);
            }
            for op in [Op::Partition(7), Op::TopK(9)] {
                check_job(&PORTABLE, &case, op, &[vec![APART], counts(&[2, 299], APART)].concat());
            }
        }
    }
}

#[test]
fn wide_keys_and_values_in_place() {
    for layout in layouts() {
        check_job(&PORTABLE, &Case::new(Hard, F64, layout), Op::SortByKey(U64), &[IN_PLACE]);
    }
}

#[test]
fn empty_jobs_write_only_padding() {
    for layout in [Layout::flat(0), Layout::dense(&[0, 1_024], 1), Layout::ragged([0, 0])] {
        check_job(&PORTABLE, &Case::new(Hard, F32, layout), Op::SortWithIndices, &[APART]);
    }
    check_job(&PORTABLE, &Case::new(Hard, F32, Layout::ragged([0, 0])), Op::TopK(3), &[APART]);
}

#[test]
fn one_job_sorts_other_keys_in_each_recording() {
    let cases = [Random, Equal, Falling, Hard].map(|pattern| Case::flat(pattern, F32, 40_001));
    let (op, target) = (Op::SortWithIndices, &PORTABLE);
    let job = prepare(target, &cases[0], op);
    for _frame in 0..2 {
        let recordings = submit(target, |encoder| {
            cases.each_ref().map(|case| Recording::new(target, &job, encoder, case, op, APART))
        });
        recordings.iter().for_each(|recording| recording.verify(target));
    }
}

#[test]
fn wrong_offsets_write_nothing_outside_the_outputs() {
    let most = u32::MAX;
    let wrong = [
        [0, 9_000, 10, 5_000, 9_001],
        [0, 9_001, 0, 9_001, 0],
        [7, 8, 20_000, 30_000, 40_000],
        [most, 0, most, 1 << 31, most],
        [0; 5],
    ];
    let case = Case::new(Hard, F32, Layout::ragged([1, 4_000, 0, 5_000]));
    let sorts =
        ALGORITHMS.map(|algorithm| (case.clone().algorithm(algorithm), Op::SortWithIndices));
    for (case, op) in sorts.into_iter().chain(SELECTIONS.map(|op| (case.clone(), op))) {
        let job = prepare(&PORTABLE, &case, op);
        let (damaged, sound) = submit(&PORTABLE, |encoder| {
            let mut record = |offsets: Option<&[u32]>| {
                Recording::with_offsets(&PORTABLE, &job, encoder, &case, op, SHARED, offsets)
            };
            (wrong.each_ref().map(|offsets| record(Some(offsets))), record(None))
        });
        damaged.iter().for_each(|recording| recording.verify_outside_outputs(&PORTABLE));
        sound.verify(&PORTABLE);
    }
}

#[test]
fn misuse_is_refused_and_leaves_the_encoder_usable() {
    let (case, op, target) = (Case::flat(Hard, F32, 128), Op::Sort, &PORTABLE);
    let job = prepare(target, &case, op);
    let [keys, out, small] = [2_048, 2_048, 508].map(|bytes| upload(target, &vec![7; bytes]));
    let usage = BufferUsages::COPY_DST;
    let descriptor = BufferDescriptor { label: None, size: 512, usage, mapped_at_creation: false };
    let no_storage = target.gpu().0.create_buffer(&descriptor);
    let sound = || Buffers::new(&keys).out_keys(&out);
    let misuses = [
        ("keys", Buffers::new(&small).out_keys(&out)),
        ("out", Buffers::new(&keys).out_keys(&small)),
        ("out", Buffers::new(&keys)),
        ("STORAGE", Buffers::new(&no_storage).out_keys(&out)),
        ("256", Buffers::new((&keys, 4)).out_keys(&out)),
        ("keys", Buffers::new((&keys, 1_792)).out_keys(&out)),
        ("overlap", Buffers::new(&keys).out_keys((&keys, 256))),
        ("overlap", sound().count((&out, 508))),
        ("count", sound().count((&keys, 1_026))),
        ("values", sound().values((&keys, 1_024))),
        ("offsets", sound().offsets((&keys, 1_024))),
    ];
    let recording = submit(target, |encoder| {
        for (named, buffers) in misuses {
            let error = job.encode(encoder, &buffers).unwrap_err();
            assert!(
                matches!(error, Error::InvalidArgument { .. } | Error::OutOfRange { .. }),
                "{error:?}"
            );
            assert!(error.to_string().contains(named), "{error:?} does not name {named}");
        }
        Recording::new(target, &job, encoder, &case, op, APART)
    });
    recording.verify(target);
    job.destroy();
    let refused = submit(target, |encoder| job.encode(encoder, &sound()));
    assert!(matches!(refused, Err(Error::Destroyed { .. })), "{refused:?}");
}
