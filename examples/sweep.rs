//! Times the crate's CPU path against the standard library, and prints the worst cases first.
//!
//! `cargo run --release --example sweep -- [SEED [FILTER]]` runs the cases whose label, such as
//! `argsort: URLs, 100000`, contains the filter. Every output is checked.

use std::cmp::Ordering;
use std::time::{Duration, Instant};

use fastrand::Rng;
use pollster::block_on;
use wgsort::{Backend, Column, Error, Key, Options, Sorter};

const SIZES: [usize; 2] = [100_000, 1_000_000];
const PAGE: usize = 100;

/// What a column holds, with the comparison that one would write for it.
trait Value: Copy {
    fn column(values: &[Self]) -> Column<'_>;
    fn order(&self, other: &Self) -> Ordering;
}

macro_rules! values {
    ($($type:ty: $column:ident, $order:ident;)*) => {$(
        impl Value for $type {
            fn column(values: &[Self]) -> Column<'_> {
                Column::$column(values)
            }

            fn order(&self, other: &Self) -> Ordering {
                self.$order(other)
            }
        }
    )*};
}

values! {
    u8: new, cmp;
    u32: new, cmp;
    i64: new, cmp;
    f32: new, total_cmp;
    f64: new, total_cmp;
    &str: text, cmp;
}

fn rows_by(length: usize, order: impl Fn(usize, usize) -> Ordering) -> Vec<u32> {
    let mut rows: Vec<u32> = (0..length as u32).collect();
    rows.sort_by(|&a, &b| order(a as usize, b as usize));
    rows
}

/// Sorts each key beside its row, which misses the cache less often than a sort of rows.
fn pairs<T: Value>(values: &[T]) -> Vec<(T, u32)> {
    let mut pairs: Vec<_> = values.iter().copied().zip(0..).collect();
    pairs.sort_by(|a, b| a.0.order(&b.0));
    pairs
}

fn first_page(length: usize, order: impl Fn(usize, usize) -> Ordering) -> Vec<u32> {
    let stable = |a: &u32, b: &u32| order(*a as usize, *b as usize).then(a.cmp(b));
    let mut rows: Vec<u32> = (0..length as u32).collect();
    rows.select_nth_unstable_by(PAGE, stable);
    rows.truncate(PAGE);
    rows.sort_by(stable);
    rows
}

fn sorted<T: Value>(values: &[T]) -> Vec<T> {
    let mut sorted = values.to_vec();
    sorted.sort_by(T::order);
    sorted
}

/// The median time in milliseconds, after one untimed call. `None` if any output is wrong.
fn time<R>(run: impl Fn() -> R, is_right: impl Fn(R) -> bool) -> Option<f64> {
    let mut times = Vec::new();
    while times.len() < 2 || (times.len() < 8 && times.iter().sum::<Duration>().as_millis() < 300) {
        let start = Instant::now();
        let output = run();
        times.push(start.elapsed());
        is_right(output).then_some(())?;
    }
    times[1..].sort();
    Some(1000.0 * times[1 + (times.len() - 1) / 2].as_secs_f64())
}

struct Sweep<'a> {
    sorter: &'a Sorter,
    filter: String,
    rows: usize,
    /// Our time against the standard library's, which is infinite for a failure, and its line.
    lines: Vec<(f64, String)>,
}

impl Sweep<'_> {
    /// The quickest of `theirs` counts.
    fn race<R: PartialEq>(
        &mut self,
        (call, input): (&str, &str),
        ours: impl AsyncFn(&Sorter) -> Result<R, Error>,
        theirs: &[&dyn Fn() -> R],
    ) {
        let label = format!("{call}: {input}, {}", self.rows);
        if !label.contains(&self.filter) {
            return;
        }
        let expected = theirs[0]();
        let theirs = theirs
            .iter()
            .map(|way| time(way, |output| output == expected).expect("the baselines agree"))
            .fold(f64::INFINITY, f64::min);
        let ours = time(|| block_on(ours(self.sorter)), |got| got.is_ok_and(|got| got == expected));
        self.lines.push(match ours {
            Some(ours) => {
                (ours / theirs, format!("{label:<58} {ours:8.2} ms, std {theirs:8.2} ms"))
            }
            None => (f64::INFINITY, format!("{label:<58} FAILED")),
        });
    }

    fn column<T: Value>(&mut self, input: &str, values: &[T]) {
        let (column, all) = (T::column(values), &Options::new());
        let order = |a: usize, b: usize| values[a].order(&values[b]);
        let ties = |a: &(T, u32), b: &(T, u32)| a.0.order(&b.0).is_eq();

        let by_pairs = || pairs(values).into_iter().map(|(_, row)| row).collect();
        let by_rows = || rows_by(values.len(), order);
        self.race(
            ("argsort", input),
            async |s| s.argsort(column, all).await,
            &[&by_pairs, &by_rows],
        );

        let largest = || first_page(values.len(), |a, b| order(b, a));
        self.race(("topk", input), async |s| s.topk_indices(column, PAGE, all).await, &[&largest]);

        let counts = || {
            let sorted = pairs(values);
            sorted.chunk_by(ties).map(|run| (run[0].1, run.len() as u32)).unzip()
        };
        let unique = async |s: &Sorter| s.unique(column, all).await.map(|u| (u.indices, u.counts));
        self.race(("unique", input), unique, &[&counts]);

        let ranks = || {
            let (mut ranks, mut place) = (vec![0.0; values.len()], 0);
            for run in pairs(values).chunk_by(ties) {
                run.iter().for_each(|&(_, row)| ranks[row as usize] = place as f64);
                place += run.len();
            }
            ranks
        };
        self.race(("rank", input), async |s| s.rank(column, all).await, &[&ranks]);

        let keys = sorted(values);
        let needles: Vec<T> = values.iter().copied().step_by(values.len() / 10_000).collect();
        let place = |needle: &T| keys.partition_point(|key| key.order(needle).is_lt()) as u32;
        let search =
            async |s: &Sorter| s.searchsorted(T::column(&keys), T::column(&needles), all).await;
        self.race(("searchsorted", input), search, &[&|| needles.iter().map(place).collect()]);
    }

    fn numbers<T: Value + Key + PartialEq>(&mut self, input: &str, values: &[T]) {
        self.race(
            ("sort", input),
            async |s| s.sort(values, &Options::new()).await,
            &[&|| sorted(values)],
        );
        self.column(input, values);
    }

    fn text(&mut self, input: &str, texts: &[String]) {
        self.column(input, &texts.iter().map(String::as_str).collect::<Vec<_>>());
    }

    fn table(&mut self, input: &str, columns: &[Column], order: impl Fn(usize, usize) -> Ordering) {
        let (rows, all, page) = (self.rows, &Options::new(), &Options::new().limit(PAGE));
        let (whole, first) = (|| rows_by(rows, &order), || first_page(rows, &order));
        self.race(("argsort_by", input), async |s| s.argsort_by(columns, all).await, &[&whole]);
        self.race(("a page", input), async |s| s.argsort_by(columns, page).await, &[&first]);
    }
}

fn word(rng: &mut Rng) -> String {
    (0..rng.usize(4..10)).map(|_| rng.lowercase()).collect()
}

fn each<T>(rows: usize, make: impl FnMut(usize) -> T) -> Vec<T> {
    (0..rows).map(make).collect()
}

fn repeats<'a>(rng: &mut Rng, rows: usize, choices: &'a [String]) -> Vec<&'a str> {
    each(rows, |_| choices[rng.usize(..choices.len())].as_str())
}

fn run_inputs(sweep: &mut Sweep, rng: &mut Rng) {
    let rows = sweep.rows;
    let floats = each(rows, |_| rng.f64() - 0.5);
    let enums = each(rows, |_| rng.u8(..5));
    sweep.numbers("f64", &floats);
    sweep.numbers("u8 enum", &enums);
    sweep.numbers("f32 prices", &each(rows, |_| 1e5 / rng.u32(1..100_000) as f32));
    sweep.numbers("u32 ids", &each(rows, |_| rng.u32(..)));
    sweep.numbers("i64 ids", &each(rows, |_| rng.i64(..)));
    sweep.numbers("small i64", &each(rows, |_| rng.i64(0..1500)));

    let rising = each(rows, |row| 1_704_067_200_000 + 1000 * row as i64 + rng.i64(0..1000));
    let reversed = rising.iter().rev().copied().collect();
    let mut nearly = rising.clone();
    (0..rows / 200).for_each(|_| nearly.swap(rng.usize(..rows), rng.usize(..rows)));
    for (how, times) in [("sorted", rising), ("reversed", reversed), ("nearly sorted", nearly)] {
        sweep.numbers(&format!("{how} times"), &times);
        sweep.text(&format!("{how} times as text"), &each(rows, |row| format!("{}Z", times[row])));
    }

    let names = each(rows, |_| format!("{} {}", word(rng), word(rng)));
    let url = |_| format!("https://www.example.com/articles/{}?id={}", word(rng), rng.u32(..));
    sweep.text("URLs", &each(rows, url));
    sweep.text("names", &names);
    sweep.text("UUIDs", &each(rows, |_| format!("{:032x}", rng.u128(..))));
    let line = |_| format!("INFO [worker-{}] GET /api/{} ms", rng.u8(..8), rng.u16(..900));
    sweep.text("log lines", &each(rows, line));
    let traces = each(200, |_| "    at handle (router.rs:120:17)\n".repeat(33) + &word(rng));
    sweep.column("repeated 1.1 KB text", &repeats(rng, rows, &traces));
    sweep.column("text enum", &repeats(rng, rows, &names[..5]));

    let cities = repeats(rng, rows, &names[..300]);
    let columns = [Column::text(&cities), Column::new(&floats).descending(true)];
    sweep.table("city and price", &columns, |a, b| {
        cities[a].cmp(cities[b]).then_with(|| floats[b].total_cmp(&floats[a]))
    });
    let valid = each(rows, |_| u8::from(rng.u8(..20) == 0));
    let key = |row: usize| (valid[row] == 0, if valid[row] == 0 { 0.0 } else { floats[row] });
    sweep.table("sparse f64", &[Column::new(&floats).validity(&valid)], |a, b| {
        key(a).partial_cmp(&key(b)).expect("there is no NaN")
    });
    let texts = each(20, |_| repeats(rng, rows, &names));
    sweep.table("20 texts", &each(20, |at| Column::text(&texts[at])), |a, b| {
        texts.iter().map(|text| text[a]).cmp(texts.iter().map(|text| text[b]))
    });
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let seed = arguments.next().map_or(Ok(1), |seed| seed.parse())?;
    let filter = arguments.next().unwrap_or_default();
    println!("seed {seed}");

    let sorter = block_on(Sorter::builder().backend(Backend::Cpu).build())?;
    let mut sweep = Sweep { sorter: &sorter, filter, rows: 0, lines: Vec::new() };
    for rows in SIZES {
        sweep.rows = rows;
        run_inputs(&mut sweep, &mut Rng::with_seed(seed));
    }
    sweep.lines.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (ratio, line) in &sweep.lines {
        println!("{ratio:7.2}x  {line}");
    }
    match sweep.lines.first() {
        None => Err("no label contains the filter".into()),
        Some((worst, _)) if worst.is_infinite() => Err("a call failed or was wrong".into()),
        Some(_) => Ok(()),
    }
}
