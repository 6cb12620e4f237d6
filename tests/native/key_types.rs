//! Keys and values of every width. Odd lengths make narrow rows start in the middle of a word.

use wgsort::Algorithm;

use crate::support::Pattern::*;
use crate::support::*;

#[test]
fn every_type_sorts() {
    for dtype in DTYPES {
        for pattern in [Hard, LowHalfVaries, HighHalfVaries] {
            for descending in [false, true] {
                let case = Case::flat(pattern, dtype, 301).descending(descending);
                case.check(&BOTH, &[Op::Sort, Op::SortWithIndices]);
                let long = case.resized(Layout::flat(9_001)).algorithm(Algorithm::Radix);
                long.check(&BOTH, &[Op::SortWithIndices]);
            }
        }
    }
}

#[test]
fn every_type_selects() {
    for dtype in DTYPES {
        for pattern in [Hard, LowHalfVaries] {
            for shape in [[7, 101], [3, 9_001], [2, 20_001]] {
                let case = Case::new(pattern, dtype, Layout::dense(&shape, 1)).descending(true);
                case.check(&BOTH, &[Op::TopK(41), Op::Partition(50), Op::Quantiles(&[0.3, 1.0])]);
            }
        }
    }
}

#[test]
fn every_float_type_in_every_order() {
    for dtype in [F64, F16, Bf16] {
        for order in Order::all() {
            Case::flat(Extremes, dtype, 301).order(order).check(&BOTH, &[Op::Sort, Op::TopK(41)]);
        }
    }
}

/// Each bit pattern of a narrow type once, shuffled.
fn every_value(dtype: wgsort::DType) -> Case {
    let mut keys = Keys::from_bits(dtype, 0..1 << Keys::width(dtype));
    rng(0).shuffle(&mut keys.bits);
    Case::of(keys)
}

#[test]
fn every_value_of_the_narrow_types() {
    for dtype in [F16, Bf16, I16, U16, I8, U8] {
        every_value(dtype).check(&BOTH, &[Op::Sort]);
    }
}

/// NaNs are sparse here, so some threads meet none. All 65,536 keys are split among workgroups.
#[test]
fn selects_among_every_16_bit_float() {
    for dtype in [F16, Bf16] {
        let case = every_value(dtype);
        case.check(&BOTH, &[Op::Quantiles(&[0.0, 0.5, 1.0])]);
        for order in Order::all() {
            let ops = [Op::TopK(41), Op::Argpartition(1 << 15), Op::Argpartition(-1)];
            case.clone().order(order).check(&BOTH, &ops);
        }
    }
}

#[test]
fn wide_and_narrow_keys_on_every_algorithm_and_layout() {
    let layouts = [
        Layout::dense(&[3, 4_099], 1),
        Layout::dense(&[9, 4_099], 1),
        Layout::dense(&[3, 301, 5], 1),
        Layout::ragged([3, 0, 4_099, 1, 70]),
    ];
    for dtype in [F64, I8] {
        for layout in &layouts {
            for algorithm in FORCED {
                let case = Case::new(Hard, dtype, layout.clone()).algorithm(algorithm);
                case.check(&BOTH, &[Op::SortWithIndices]);
            }
            Case::new(Hard, dtype, layout.clone()).check(&BOTH, &[Op::TopK(5)]);
        }
    }
}

#[test]
fn values_of_every_width() {
    let layouts =
        [Layout::flat(9_001), Layout::dense(&[3, 31, 5], 1), Layout::ragged([3, 0, 70, 1])];
    for layout in layouts {
        for dtype in [F32, U8] {
            let ops = [U8, U16, U32, U64].map(Op::SortByKey);
            Case::new(Hard, dtype, layout.clone()).check(&BOTH, &ops);
        }
    }
}

/// Its one word of scratch for each key holds the index and the digit that is left.
#[test]
fn the_order_by_two_digits_moves_one_word_a_key() {
    for (dtype, key_bits) in [(F16, None), (U16, Some(9)), (U32, Some(16))] {
        for (layout, descending) in
            [(Layout::flat(70_001), false), (Layout::dense(&[3, 9_001], 1), true)]
        {
            let order = Order { key_bits, descending, ..Order::default() };
            let case = Case::new(Hard, dtype, layout).order(order).algorithm(Algorithm::Radix);
            let scratch = PORTABLE.explain(&case, Op::Argsort, &case.layout).scratch_bytes;
            assert!(scratch < 6 * case.keys.len() as u64, "{scratch} bytes for {case}");
            case.check(&[&PORTABLE], &[Op::Argsort]);
        }
    }
}

/// Skipped passes change which buffer ends up with the result.
#[test]
fn every_choice_of_constant_digits() {
    for digits in (0..16).chain([0x18, 0x3f, 0x83, 0xe0]) {
        varying_in(digits, U64, 9_001).check(&BOTH, &[Op::Sort, Op::Argsort, Op::SortByKey(U32)]);
    }
}

/// Fewer 32-bit keys are not searched for constant digits.
#[test]
fn constant_digits_of_millions_of_32_bit_keys() {
    for digits in [0b0000, 0b0100] {
        varying_in(digits, U32, 1 << 21).check(&[&PORTABLE], &[Op::Argsort]);
    }
}

/// A radix sort of keys that differ only in the bytes that `digits` has a bit for.
fn varying_in(digits: u64, dtype: wgsort::DType, length: usize) -> Case {
    let varying: u64 = (0..8).map(|digit| (digits >> digit & 1) * (0xff << (8 * digit))).sum();
    let mut case = Case::flat(Random, dtype, length).algorithm(Algorithm::Radix);
    case.keys.bits.iter_mut().for_each(|bits| *bits = *bits & varying | 0x0101_0101 & !varying);
    case
}

/// An odd number of digits leaves one pass spare, which sorts or copies as the others drop out.
#[test]
fn every_choice_of_constant_digits_among_an_odd_number() {
    for (key_bits, choices) in [(24, 0..8u64), (40, 12..20), (52, 0x3c..0x42)] {
        for digits in choices {
            let order = Order { key_bits: Some(key_bits), ..Order::default() };
            varying_in(digits, U64, 9_001).order(order).check(&BOTH, &[Op::Sort, Op::Argsort]);
        }
    }
}
