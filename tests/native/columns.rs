//! Calls on one column that has nulls, text or only some rows.

use std::slice::from_ref;

use pollster::block_on;
use wgsort::{Column, Error, NO_INDEX, Nan, Nulls, Options};

use crate::support::Pattern::*;
use crate::support::*;

#[test]
fn nulls_go_to_either_end_of_every_type_and_order() {
    let rng = &mut rng(0);
    for dtype in DTYPES {
        for order in Order::all() {
            let nulls = if rng.bool() { Nulls::First } else { Nulls::Last };
            let column =
                TableColumn::new(Extremes, dtype, 301, rng).order(order).with_nulls(nulls, rng);
            let rows: Vec<_> = (0..290).map(|_| rng.u32(..301)).collect();
            let (table, options) = (from_ref(&column), Options::new().rows(&rows));
            let want = reference::argsort_by(table, Some(&rows));
            for (target, keeper) in [(&CPU, None), (&CPU, Some(CPU.sorter())), (&PORTABLE, None)] {
                let what = describe_table(target, table, Some(&rows));
                let got = with_columns(table, keeper, |columns| {
                    target.call(&what, |it| block_on(it.argsort(columns[0], &options)))
                });
                assert_same(&got, &want, &what);
            }
        }
    }
}

#[test]
fn calls_on_slices_take_validity_and_rows() {
    let (keys, valid) = ([40, 7, 10, 8, 30, 20], [1, 0, 1, 0, 1, 1]);
    let nullable = Options::new().validity(&valid);
    for target in BOTH {
        target.call("slices", |it| {
            block_on(async {
                assert_eq!(it.sort(&keys, &nullable).await?, [10, 20, 30, 40, 7, 8]);
                assert_eq!(it.quantiles(&keys, &[0.5], &nullable).await?, [25.0]);
                assert_eq!(it.topk(&keys, 5, &nullable).await?.1, [0, 4, 5, 2, 1]);
                assert_eq!(it.partition(&keys, 1, &nullable).await?, [10, 20, 40, 7, 8, 30]);
                let mut sorted = keys;
                it.sort_in_place(&mut sorted, &nullable.clone().nulls(Nulls::First)).await?;
                assert_eq!(sorted, [7, 8, 10, 20, 30, 40]);

                let columns = nullable.clone().shape(&[3, 2]).axis(0);
                let (sorted, indices) = it.sort_with_indices(&keys, &columns).await?;
                assert_eq!((sorted, indices), (vec![10, 20, 30, 7, 40, 8], vec![1, 2, 2, 0, 0, 1]));
                assert_eq!(it.topk(&keys, 1, &columns).await?, (vec![40, 20], vec![0, 2]));

                let chosen = nullable.clone().rows(&[4, 1, 5, 0]).offsets(&[0, 0, 3, 4]);
                let (sorted, values) = it.sort_by_key(&keys, b"abcdef", &chosen).await?;
                assert_eq!((sorted, values), (vec![20, 30, 7, 40], b"feba".to_vec()));
                let (best, rows) = it.topk(&keys, 2, &chosen.largest(false)).await?;
                assert_eq!(best, [0, 0, 20, 30, 40, 0]);
                assert_eq!(rows, [NO_INDEX, NO_INDEX, 5, 4, 0, NO_INDEX]);

                let low_bits = nullable.clone().key_bits(2);
                assert_eq!(it.argsort(&[4u8, 0, 7, 0, 1, 2], &low_bits).await?, [0, 4, 5, 2, 1, 3]);
                Ok(())
            })
        });
    }
}

#[test]
fn options_override_the_order_of_a_column_and_add_to_its_nulls() {
    let column = Column::new(&[40, 7, 10, 8, 30]).descending(true).validity(&[1, 0, 1, 1, 2]);
    let rising = Options::new().descending(false).validity(&[2, 1, 1, 0, 1]);
    for target in BOTH {
        let order =
            |options: &Options| target.call("both", |it| block_on(it.argsort(column, options)));
        assert_eq!(order(&rising), [2, 4, 0, 1, 3]);
        assert_eq!(order(&Options::new()), [0, 4, 2, 3, 1]);
    }
}

#[test]
fn text_is_in_code_point_order() {
    let (rng, letters) = (&mut rng(0), ['\0', 'a', 'z', 'é', '\u{FF21}', '\u{1F680}']);
    let word = |_| (0..rng.usize(..4)).map(|_| letters[rng.usize(..6)]).collect();
    let texts: Vec<String> = (0..301).map(word).collect();
    let valid: Vec<_> = (0..301).map(|row| u8::from(row % 7 != 0)).collect();
    let mut want: Vec<_> = (0..301).collect();
    want.sort_by_key(|&row| {
        let points: Vec<_> = texts[row as usize].chars().collect();
        std::cmp::Reverse((valid[row as usize] != 0).then_some(points))
    });
    let column = Column::text(&texts).validity(&valid);
    let kept = block_on(CPU.sorter().keep(column)).unwrap();
    for (target, column) in
        BOTH.into_iter().flat_map(|it| [(it, column), (it, Column::kept(&kept))])
    {
        let got = target.call("text", |it| {
            block_on(it.argsort_by(&[column.descending(true)], &Options::new()))
        });
        assert_same(&got, &want, "text");
        let top = target.call("text", |it| block_on(it.topk_indices(column, 290, &Options::new())));
        assert_same(&top, &want[..290], "the top of text");
    }
}

#[test]
fn bad_columns_and_options_are_named() {
    let (it, keys, plain) = (CPU.sorter(), [1.0f32, 2.0], Options::new());
    let kept = block_on(it.keep(&keys)).unwrap();
    let (text, columns) = (Column::text(&["a"]), [Column::new(&keys)]);
    let (rows, valid) = (plain.clone().rows(&[2]), plain.clone().validity(&[1, 1]));
    let outcomes = block_on(async {
        [
            (it.argsort_by(&columns, &rows).await.err(), "rows[0] is 2"),
            (it.argsort_by(&columns, &valid).await.err(), "put it on a column"),
            (it.sort(&keys, &rows).await.err(), "rows[0] is 2"),
            (it.group_by(&columns, &rows).await.err(), "rows[0] is 2"),
            (it.searchsorted(&keys, &keys, &rows).await.err(), "rows[0] is 2"),
            (it.sort(&keys, &rows.clone().shape(&[1])).await.err(), "rows and shape"),
            (it.sort(&keys, &plain.clone().validity(&[1])).await.err(), "validity has length 1"),
            (it.sort(&keys, &plain.clone().limit(1)).await.err(), "limit does not apply"),
            (
                it.topk(&keys, 1, &valid.clone().nulls(Nulls::First)).await.err(),
                "nulls does not apply",
            ),
            (it.rank(&keys, &plain.clone().nan(Nan::Last)).await.err(), "nan does not apply"),
            (
                it.unique(&keys, &plain.clone().offsets(&[0, 2])).await.err(),
                "offsets does not apply",
            ),
            (it.rank(&kept, &valid).await.err(), "which is kept"),
            (it.quantiles(text, &[0.5], &plain).await.err(), "holds text"),
            (it.searchsorted(&keys, text, &plain).await.err(), "needles must be numbers"),
        ]
    });
    for (error, wanted) in outcomes {
        let is_refusal =
            matches!(error, Some(Error::InvalidArgument { .. } | Error::OutOfRange { .. }));
        assert!(is_refusal && format!("{error:?}").contains(wanted), "{wanted}: {error:?}");
    }
}
