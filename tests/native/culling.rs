//! Jobs that cull. All ranges lie in one buffer, whose every specified byte is checked.

use pollster::block_on;
use wgsort::{Algorithm, Buffers, DType, Error, Job, Operation, Options};

use crate::support::Pattern::*;
use crate::support::recording::{download, submit, upload};
use crate::support::reference::Reference;
use crate::support::*;

const GUARD: u8 = 0xa5;
const NANS: [u64; 4] = [0x7fc0_0000, 0xffff_ffff, 0x7f80_0001, 0xff80_0001];

/// Says by its slot whether a key is in sight.
type Sight = fn(usize) -> bool;
const NONE: Sight = |_| false;
const ALL: Sight = |_| true;
const SOME: Sight = |at| (at as u32).wrapping_mul(0x9e37_79b9) >> 30 == 1;
/// Whole tiles are out of sight.
const STRETCHES: Sight = |at| at / 6_000 % 2 == 1;
const ONE: Sight = |at| at == 0;

#[derive(Clone, Copy)]
struct Frame {
    sight: Sight,
    count: Option<u32>,
    in_place: bool,
}

fn frame(sight: Sight) -> Frame {
    Frame { sight, count: None, in_place: false }
}

fn prepare(target: &Target, case: &Case, op: Op) -> Job {
    let options = case.options(op, case.layout.spec()).cull(true);
    block_on(target.sorter().prepare(op.operation(), case.keys.dtype, &options)).unwrap()
}

/// The case's keys, with a mark for just those that are out of sight.
fn marked(case: &Case, sight: Sight) -> Keys {
    let dtype = case.keys.dtype;
    let key = |(at, &bits): (usize, &u64)| match (sight(at), dtype) {
        (false, F32) => NANS[at % NANS.len()],
        (false, _) => u64::MAX,
        (true, F32) if f32::from_bits(bits as u32).is_nan() => bits & 0xff80_0000,
        (true, _) => bits.min(u64::from(u32::MAX - 1)),
    };
    Keys::from_bits(dtype, case.keys.bits.iter().enumerate().map(key))
}

fn pick(keys: &Keys, slots: impl Iterator<Item = usize>) -> Keys {
    Keys::from_bits(keys.dtype, slots.map(|at| keys.bits[at]))
}

#[track_caller]
fn check_frame(target: &Target, job: &Job, case: &Case, op: Op, frame: Frame) {
    let (keys, values) = (marked(case, frame.sight), case.values(op));
    let looked_at = frame.count.map_or(keys.len(), |count| keys.len().min(count as usize));
    let slots: Vec<_> = (0..looked_at).filter(|at| (frame.sight)(*at)).collect();
    let left = Case::of(pick(&keys, slots.iter().copied())).order(case.order);
    let order = Reference::new(&left).answer(Op::Argsort).indices.unwrap();
    let order = || order.bits.iter().map(|at| slots[*at as usize]);

    // As in a draw's arguments, `visible` and `count` have neighbours.
    let (visible_at, count_at, mut bytes) = (4, 8, vec![GUARD; 256]);
    frame.count.inspect(|count| bytes[count_at..][..4].copy_from_slice(&count.to_le_bytes()));
    let mut place = |contents: &[u8]| {
        let start = bytes.len();
        bytes.extend(contents);
        bytes.resize((bytes.len() + 1).next_multiple_of(256), GUARD);
        start
    };
    let (keys_at, values_at) = (place(&keys.bytes()), values.as_ref().map(|it| place(&it.bytes())));
    let mut output = |sorted: Keys, input: Option<usize>| {
        let room = keys.len() * Keys::width(sorted.dtype) / 8;
        let start = input.filter(|_| frame.in_place).unwrap_or_else(|| place(&vec![GUARD; room]));
        (start, sorted.bytes(), room)
    };
    let indices = Keys::from_bits(U32, order().map(|at| at as u64));
    let outputs = [
        (!matches!(op, Op::Argsort)).then(|| output(pick(&keys, order()), Some(keys_at))),
        values.as_ref().map(|values| output(pick(values, order()), values_at)),
        matches!(op, Op::Argsort | Op::SortWithIndices).then(|| output(indices, None)),
    ];

    let buffer = upload(target, &bytes);
    let at = |start: usize| (&buffer, start as u64);
    let [out_keys, out_values, out_indices] = outputs.each_ref().map(|it| Some(at(it.as_ref()?.0)));
    let mut bound = Buffers::new(at(keys_at)).visible(at(visible_at));
    bound = frame.count.iter().map(|_| at(count_at)).fold(bound, Buffers::count);
    bound = values_at.into_iter().map(at).fold(bound, Buffers::values);
    bound = out_keys.into_iter().fold(bound, Buffers::out_keys);
    bound = out_values.into_iter().fold(bound, Buffers::out_values);
    bound = out_indices.into_iter().fold(bound, Buffers::out_indices);
    submit(target, |encoder| job.encode(encoder, &bound)).unwrap();

    let got = download(target, &buffer);
    bytes[visible_at..][..4].copy_from_slice(&(slots.len() as u32).to_le_bytes());
    for (start, sorted, room) in outputs.into_iter().flatten() {
        bytes[start..][..room].copy_from_slice(&got[start..][..room]);
        bytes[start..][..sorted.len()].copy_from_slice(&sorted);
    }
    let (left, Frame { count, in_place, .. }) = (slots.len(), frame);
    let what = format!("{left} visible, count {count:?}, in place: {in_place}, on {}", target.name);
    assert_same(&got, &bytes, &format!("a culling {op:?} with {what}, of {case}"));
}

/// One job runs all the frames, so each finds the scratch as the last one left it.
#[track_caller]
fn check(target: &Target, case: &Case, op: Op, frames: &[Frame]) {
    let job = prepare(target, case, op);
    frames.iter().for_each(|frame| check_frame(target, &job, case, op, *frame));
    job.destroy();
}

#[test]
fn none_some_and_all_visible() {
    for (dtype, ops) in [(F32, &SORTS[..]), (U32, &[Op::Argsort])] {
        let case = Case::flat(Hard, dtype, 20_001).descending(dtype == F32);
        for &op in ops {
            check(&PORTABLE, &case, op, &[ALL, NONE, SOME, ONE, STRETCHES].map(frame));
        }
    }
}

#[test]
fn in_place() {
    let frames = [SOME, NONE, ALL].map(|sight| Frame { in_place: true, ..frame(sight) });
    for op in [Op::Sort, Op::SortWithIndices, Op::SortByKey(U32)] {
        check(&PORTABLE, &Case::flat(Hard, F32, 20_001), op, &frames);
    }
}

#[test]
fn values_of_every_width() {
    let frames = [frame(SOME), frame(NONE), Frame { in_place: true, ..frame(SOME) }];
    for values in [U8, U16, U64] {
        check(&PORTABLE, &Case::flat(Hard, F32, 9_001), Op::SortByKey(values), &frames);
    }
}

#[test]
fn a_count_limits_the_slots_and_never_lets_more_be_drawn_than_sorted() {
    let counts = [9_001, 0, 1, 300, 3_839, 3_840, 3_841, 9_000, 9_002, u32::MAX];
    for sight in [SOME, ALL] {
        let frames = counts.map(|count| Frame { count: Some(count), ..frame(sight) });
        check(&PORTABLE, &Case::flat(Hard, F32, 9_001), Op::Argsort, &frames);
    }
}

#[test]
fn only_every_bit_marks_a_u32_whatever_the_key_bits() {
    let keys = [0xffff, 0x7fc0_0000, 0xffff_fffe, 0x7fff_ffff, 3].into_iter().cycle().take(9_001);
    let case = Case::of(Keys::from_bits(U32, keys));
    for key_bits in [0, 8, 16, 32].map(Some) {
        let case = case.clone().order(Order { key_bits, ..Order::default() });
        check(&PORTABLE, &case, Op::Argsort, &[SOME, ALL].map(frame));
    }
}

#[test]
fn equal_depths_keep_the_order_of_their_slots_under_other_limits() {
    for target in [&SUBGROUPS, &NARROW_PORTABLE, &FEW_WORKGROUPS] {
        let case = Case::flat(Equal, F32, 20_001).descending(true);
        check(target, &case, Op::Argsort, &[SOME, SOME, STRETCHES].map(frame));
    }
}

#[test]
fn both_sides_of_each_threshold() {
    let case = Case::flat(Hard, F32, 1).algorithm(Algorithm::Radix);
    let mut layouts = PORTABLE.boundaries(&case, Op::Argsort, 1..=50_000, Layout::flat);
    assert!(!layouts.is_empty());
    // A second span changes no plan.
    layouts.extend([0, 1, 3_840, 3_841].map(Layout::flat));
    for layout in layouts {
        check(&PORTABLE, &case.resized(layout), Op::Argsort, &[ALL, SOME].map(frame));
    }
}

#[test]
#[ignore = "too large for a software adapter"]
fn both_sides_of_each_large_threshold() {
    let case = Case::flat(Hard, F32, 1).algorithm(Algorithm::Radix);
    let mut layouts = HIGHEST.boundaries(&case, Op::Argsort, 40_000..=1 << 22, Layout::flat);
    // This has many spans in a batch.
    layouts.push(Layout::flat(9_000_001));
    let counted = Frame { count: Some(u32::MAX), ..frame(SOME) };
    for layout in layouts {
        let frames = [frame(ALL), counted, frame(ONE), frame(NONE)];
        check(&HIGHEST, &case.resized(layout), Op::Argsort, &frames);
    }
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, Error>, words: &str) {
    let error = outcome.unwrap_err();
    assert!(matches!(error, Error::InvalidArgument { .. } | Error::OutOfRange { .. }), "{error:?}");
    assert!(error.to_string().contains(words), "{error:?} does not say {words}");
}

#[test]
fn only_a_job_for_a_flat_sort_of_f32_or_u32_culls() {
    let (sorter, flat) = (PORTABLE.sorter(), Options::new().shape(&[6]).cull(true));
    let prepare =
        |op, dtype: DType, options: &Options| block_on(sorter.prepare(op, dtype, options));
    assert_refused(prepare(Operation::Sort, I32, &flat), "dtype is 'i32'");
    assert_refused(prepare(Operation::Sort, F32, &flat.clone().shape(&[2, 3])), "has 2 rows");
    assert_refused(prepare(Operation::Sort, F32, &flat.clone().segments(1)), "segments");
    assert_refused(prepare(Operation::TopK { k: 1 }, F32, &flat), "the four sorts");
    assert_refused(block_on(sorter.sort(&[1f32; 6], &flat)), "only a job");
}

#[test]
fn misuse_is_refused_before_anything_is_recorded() {
    let (case, target) = (Case::flat(Hard, F32, 301), &PORTABLE);
    let (job, plain) =
        (prepare(target, &case, Op::Sort), recording::prepare(target, &case, Op::Sort));
    let [keys, out, draw] = [2_048, 2_048, 16].map(|bytes| upload(target, &vec![7; bytes]));
    let sound = || Buffers::new(&keys).out_keys(&out);
    submit(target, |encoder| {
        for (words, buffers) in [
            ("visible is missing", sound()),
            ("the offset of visible is 6", sound().visible((&draw, 6))),
            ("visible is a buffer of 16 bytes", sound().visible((&draw, 16))),
            ("overlaps count", sound().count((&draw, 4)).visible((&draw, 4))),
            ("overlaps keys", sound().visible(&keys)),
            ("overlaps out_keys", sound().visible((&out, 1_200))),
        ] {
            assert_refused(job.encode(encoder, &buffers), words);
        }
        assert_refused(plain.encode(encoder, &sound().visible(&draw)), "prepared with cull");
    });
    assert_eq!(download(target, &draw), [7; 16]);

    submit(target, |encoder| job.encode(encoder, &sound().visible((&out, 1_204)))).unwrap();
    assert_eq!(download(target, &out)[1_204..1_208], 301u32.to_le_bytes());
}
