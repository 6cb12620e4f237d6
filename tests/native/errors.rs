//! What is refused, and what the message names.

use pollster::block_on;
use wgsort::wgpu::Limits;
use wgsort::{Backend, Column, Error, Operation, Options};

use crate::support::*;

macro_rules! assert_refused {
    ($call:expr, $variant:ident, $named:expr) => {
        match block_on($call).map(drop) {
            Err(error @ Error::$variant { .. }) => {
                assert!(error.to_string().contains($named), "{error}");
            }
            other => panic!("expected {} naming {}, got {other:?}", stringify!($variant), $named),
        }
    };
}

const KEYS: &[u32] = &[6, 5, 4, 3, 2, 1];

#[test]
fn rows_that_do_not_fit() {
    let new = Options::new;
    let misfits = [
        ("shape", new().shape(&[2, 2])),
        ("shape", new().shape(&[])),
        ("shape", new().shape(&[1; 33])),
        ("shape", new().shape(&[1 << 16, 1 << 16, 6])),
        ("shape", new().shape(&[usize::MAX, usize::MAX, 6])),
        ("axis is 2", new().shape(&[2, 3]).axis(2)),
        ("axis is -3", new().shape(&[2, 3]).axis(-3)),
        ("offsets", new().offsets(&[])),
        ("offsets[0] is 1", new().offsets(&[1, 6])),
        ("offsets[2] is 3", new().offsets(&[0, 4, 3, 6])),
        ("offsets[1] is 5", new().offsets(&[0, 5])),
        ("offsets[1] is 7", new().offsets(&[0, 7, 6])),
        ("33", new().key_bits(33)),
    ];
    for target in BOTH {
        for (named, options) in &misfits {
            let mut keys = KEYS.to_vec();
            assert_refused!(target.sorter().sort_in_place(&mut keys, options), OutOfRange, named);
            assert_eq!(keys, KEYS);
        }
    }
}

#[test]
fn ranks_that_do_not_fit() {
    let rows = Options::new().shape(&[2, 3]);
    for sorter in BOTH.map(Target::sorter) {
        assert_refused!(sorter.topk(KEYS, 4, &rows), OutOfRange, "k is 4");
        assert_refused!(sorter.topk(KEYS, usize::MAX, &rows), OutOfRange, "k is");
        assert_refused!(sorter.partition(KEYS, 3, &rows), OutOfRange, "kth is 3");
        assert_refused!(sorter.argpartition(KEYS, -4, &rows), OutOfRange, "kth is -4");
        for q in [-0.1, 1.1, f64::NAN] {
            assert_refused!(sorter.quantiles(KEYS, &[0.5, q], &rows), OutOfRange, "qs[1]");
        }
        let ragged = Options::new().offsets(&[0, 3, 6]);
        assert_refused!(sorter.topk(KEYS, 1 << 27, &ragged), OutOfRange, "2^27");
    }
}

#[test]
fn lengths_that_do_not_match() {
    let (none, column) = (Options::new(), || Column::new(KEYS));
    for sorter in BOTH.map(Target::sorter) {
        assert_refused!(sorter.sort_by_key(KEYS, &[1u8], &none), OutOfRange, "values");
        assert_refused!(sorter.argsort_by(&[], &none), OutOfRange, "columns");
        for second in [Column::new(&[1.0f64]), column().validity(&[1])] {
            let table = [column(), second];
            assert_refused!(sorter.argsort_by(&table, &none), OutOfRange, "columns[1]");
        }
        let rows = Options::new().rows(&[0, 6]);
        assert_refused!(sorter.argsort_by(&[column()], &rows), OutOfRange, "rows[1] is 6");
    }
}

#[test]
fn options_that_do_not_apply() {
    let (sorter, new) = (CPU.sorter(), Options::new);
    assert_refused!(sorter.topk(KEYS, 1, &new().descending(true)), InvalidArgument, "largest");
    assert_refused!(sorter.sort(KEYS, &new().sorted(true)), InvalidArgument, "sorted");
    assert_refused!(sorter.sort(&[1.0f32], &new().key_bits(8)), InvalidArgument, "unsigned");
    let both = new().shape(&[6]).offsets(&[0, 6]);
    assert_refused!(sorter.sort(KEYS, &both), InvalidArgument, "offsets");
    assert_refused!(sorter.sort(KEYS, &new().rows(&[0]).limit(1)), InvalidArgument, "to sort");
    let (text, bits) = (Column::text(&["a"]), new().key_bits(3));
    assert_refused!(sorter.argsort(text, &bits), InvalidArgument, "keyBits");
}

#[test]
fn what_is_said_twice() {
    let (sorter, new) = (CPU.sorter(), Options::new);
    let groups = block_on(sorter.group_by(&[Column::new(KEYS)], &new())).unwrap();
    for (options, named) in [
        (new().rows(&[1, 2]).groups(&groups), "groups and rows"),
        (new().groups(&groups).rows(&[0, 1, 2, 3, 4, 5]), "groups and rows"),
        (new().groups(&groups).offsets(&[0, 6]), "groups and offsets"),
    ] {
        assert_refused!(sorter.quantiles(KEYS, &[1.0], &options), InvalidArgument, named);
        assert_refused!(sorter.sort(KEYS, &options), InvalidArgument, named);
    }
    assert_refused!(sorter.unique(KEYS, &new().groups(&groups)), InvalidArgument, "groups");
}

#[test]
fn data_past_a_binding_is_too_large_unless_the_cpu_may_serve() {
    let limits = Limits { max_storage_buffer_binding_size: 1 << 20, ..Limits::default() };
    let sorter = gpu_sorter(&request_device(limits, false));
    let keys: Vec<u32> = (0..300_000).rev().collect();
    assert_refused!(sorter.sort(&keys, &Options::new()), TooLarge, "");
    let spec = Options::new().shape(&[keys.len()]);
    assert_refused!(sorter.prepare(Operation::Sort, U32, &spec), TooLarge, "");
    let sorted = block_on(sorter.sort(&keys, &Options::new().backend(Backend::Auto))).unwrap();
    assert!(sorted.into_iter().eq(0..300_000));
    assert_eq!((sorter.stats().gpu_calls, sorter.stats().cpu_calls), (0, 1));
}

#[test]
fn a_destroyed_sorter_refuses_calls_and_spares_the_callers_device() {
    let sorter = gpu_sorter(PORTABLE.gpu());
    sorter.destroy();
    assert_refused!(sorter.sort(KEYS, &Options::new()), Destroyed, "");
    assert_refused!(sorter.sort(KEYS, &Options::new().backend(Backend::Cpu)), Destroyed, "");
    Case::of(Keys::of(KEYS)).check(&[&PORTABLE], &[Op::Sort]);
}

#[test]
fn a_lost_device_is_an_error_unless_the_cpu_may_serve() {
    let gpu = request_device(Limits::default(), false);
    let sorter = gpu_sorter(&gpu);
    assert_eq!(block_on(sorter.sort(KEYS, &Options::new())).unwrap(), [1, 2, 3, 4, 5, 6]);
    gpu.0.destroy();
    let mut keys = KEYS.to_vec();
    assert_refused!(sorter.sort_in_place(&mut keys, &Options::new()), DeviceLost, "");
    assert_eq!(keys, KEYS);
    block_on(sorter.sort_in_place(&mut keys, &Options::new().backend(Backend::Auto))).unwrap();
    assert_eq!(keys, [1, 2, 3, 4, 5, 6]);
}
