//! With no `nan` option, NaNs go to the end where nulls go, between those and the numbers.

use pollster::block_on;
use wgsort::{Nan, Nulls, Options};

use crate::support::recording::{Placement, check_job};
use crate::support::*;

const KEYS: [f32; 6] = [f32::NAN, 2.0, 0.0, f32::INFINITY, -f32::NAN, -1.0];

#[test]
fn in_calls() {
    let (new, nullable) = (Options::new, || Options::new().validity(&[1, 1, 0, 1, 1, 1]));
    let orders = [
        (new(), [5, 2, 1, 3, 0, 4]),
        (new().descending(true), [3, 1, 2, 5, 0, 4]),
        (new().nulls(Nulls::First), [0, 4, 5, 2, 1, 3]),
        (nullable().descending(true), [3, 1, 5, 0, 4, 2]),
        (nullable().nulls(Nulls::First), [2, 0, 4, 5, 1, 3]),
        (nullable().nulls(Nulls::First).descending(true), [2, 0, 4, 3, 1, 5]),
        (nullable().nulls(Nulls::First).nan(Nan::Last), [2, 5, 1, 3, 0, 4]),
        (nullable().descending(true).nan(Nan::Largest), [0, 4, 3, 1, 5, 2]),
    ];
    for target in BOTH {
        for (options, want) in &orders {
            let got = target.call("NaNs", |it| block_on(it.argsort(&KEYS, options)));
            assert_eq!(got, want, "{options:?}");
        }
        let top =
            |options: Options| target.call("NaNs", |it| block_on(it.topk(&KEYS, 5, &options))).1;
        assert_eq!(top(new()), [3, 1, 2, 5, 0]);
        assert_eq!(top(nullable().largest(false)), [5, 1, 3, 0, 4]);
    }
}

#[test]
fn in_jobs() {
    for descending in [false, true] {
        let case = Case::flat(Pattern::Extremes, F32, 301).descending(descending);
        assert_eq!(case.order.nan, None);
        for op in [Op::Argsort, Op::TopK(9), Op::Argpartition(7)] {
            check_job(&PORTABLE, &case, op, &[Placement::default()]);
        }
    }
}
