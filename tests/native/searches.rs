//! Searches of sorted columns.

use pollster::block_on;
use wgsort::{Buffers, Column, Nulls, Operation, Options, Side};

use crate::support::Pattern::*;
use crate::support::recording::{download, submit, upload};
use crate::support::*;

#[test]
fn every_key_is_found_in_every_order() {
    let rng = &mut rng(0);
    for (dtype, order) in [F32, F64, I16, U8]
        .into_iter()
        .flat_map(|it| Order::all().into_iter().map(move |order| (it, order)))
    {
        for (length, has_nulls) in [(0, false), (1, false), (301, false), (301, true)] {
            let mut column = TableColumn::new(Hard, dtype, length, rng).order(order);
            if has_nulls {
                column = column.with_nulls(Nulls::First, rng);
            }
            let table = [column.clone()];
            let rows = reference::argsort_by(&table, None);
            column.keys.bits = rows.iter().map(|row| column.keys.bits[*row as usize]).collect();
            for side in [Side::Left, Side::Right] {
                let goes_before = |key: u32, needle| {
                    reference::compare_rows(&table, key, needle) as i8
                        <= -i8::from(side == Side::Left)
                };
                let want: Vec<_> = (0..length as u32)
                    .map(|needle| rows.partition_point(|key| goes_before(*key, needle)) as u32)
                    .collect();
                let (what, options) =
                    (describe_table(&CPU, &table, None), Options::new().side(side));
                with_columns(&[table[0].clone(), column.clone()], None, |columns| {
                    let through = options.clone().rows(&rows);
                    assert_same(
                        &block_on(CPU.sorter().searchsorted(columns[0], columns[0], &through))
                            .unwrap(),
                        &want,
                        &what,
                    );
                    for target in BOTH.into_iter().filter(|_| !has_nulls) {
                        let got = target.call(&what, |it| {
                            block_on(it.searchsorted(columns[1], columns[0], &options))
                        });
                        assert_same(&got, &want, &what);
                        let got = target.call(&what, |it| {
                            block_on(it.searchsorted(columns[0], columns[0], &through))
                        });
                        assert_same(&got, &want, &what);
                    }
                });
            }
        }
    }
}

#[test]
fn needles_of_another_kind_compare_exactly() {
    let (it, left, right) = (CPU.sorter(), Options::new(), Options::new().side(Side::Right));
    let search = |keys: Column, needles: Column, options| {
        block_on(it.searchsorted(keys, needles, options)).unwrap()
    };
    assert_eq!(search((&[0.1f32, 0.3, 0.7]).into(), (&[0.3f64]).into(), &right), [1]);
    let large = [i64::MIN, -1, 0, (1 << 53) + 1, i64::MAX];
    let floats = [f64::NEG_INFINITY, -0.5, -0.0, 2f64.powi(53), 2f64.powi(63), f64::NAN];
    assert_eq!(search((&large).into(), (&floats).into(), &right), [0, 2, 3, 3, 5, 5]);
    assert_eq!(search((&floats).into(), (&large).into(), &left), [1, 1, 2, 4, 4]);
    let kept = block_on(it.keep(Column::text(&["fig", "fig", "pear", ""]).validity(&[1, 1, 1, 0])))
        .unwrap();
    assert_eq!(search((&kept).into(), Column::text(&["", "fig", "zest"]), &right), [0, 2, 3]);
}

#[test]
fn a_job_searches_as_many_keys_as_its_count_says() {
    let (operation, options) = (Operation::SearchSorted { needles: 4 }, Options::new().shape(&[5]));
    let job = block_on(PORTABLE.sorter().prepare(operation, U32, &options)).unwrap();
    let words = |words: &[u32]| upload(&PORTABLE, bytemuck::cast_slice(words));
    let (cells, needles, count) = (words(&[0, 0, 2, 2, 3]), words(&[0, 1, 3, 4]), words(&[3]));
    let (all, some) = (words(&[9; 4]), words(&[9; 4]));
    let buffers = Buffers::new(&cells).needles(&needles);
    submit(&PORTABLE, |encoder| {
        job.encode(encoder, &buffers.clone().out_indices(&all)).unwrap();
        job.encode(encoder, &buffers.clone().count(&count).out_indices(&some)).unwrap();
    });
    assert_eq!(download(&PORTABLE, &all), bytemuck::cast_slice::<u32, u8>(&[0, 2, 4, 5]));
    assert_eq!(download(&PORTABLE, &some), bytemuck::cast_slice::<u32, u8>(&[0, 2, 3, 3]));
}
