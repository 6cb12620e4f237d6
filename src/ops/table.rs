//! What the operations on a table's columns share. To the engine, a table is one flat row.

use std::ops::Range;

use super::arguments::{Argument, Arguments, Form};
use super::keys::{self, DESCENDING, DTYPE, KEYS, NAN, ZEROS};
use super::request::Cost;
use crate::cpu::{RowNumbers, SortColumn};
use crate::data::{Content, DType, Encoding, Input, Nulls, Order, Rows, check_same_length};
use crate::error::{Result, refuse};
use crate::plan::{Plan, Slot};
use crate::primitives::gather::Gather;
use crate::primitives::pack::{self, Word};
use crate::primitives::page::Page;
use crate::primitives::sort::{Algorithm, SKIPPING_TOTAL, sort};
use crate::primitives::{Pair, Payload, Source, runs};

/// A kept column is its ranks, as the bits of tiny floats, so that a null can be NaN. This says how
/// many bits they take. It is no part of the API.
pub(crate) const RANK_BITS: &str = "#rankBits";

const COLUMN: &[Argument] = &[
    KEYS,
    Argument::new("validity", Form::Array(Some(DType::U8))),
    DESCENDING,
    NAN,
    ZEROS,
    DTYPE,
    Argument::choice::<Nulls>("nulls"),
    Argument::new("collator", Form::Taken),
    Argument::new(RANK_BITS, Form::Number),
];

pub(super) const COLUMNS: Argument = Argument::new("columns", Form::Records(COLUMN));
pub(super) const ROW_NUMBERS: Argument = Argument::new("rows", Form::Array(Some(DType::U32)));
pub(super) const ON_A_COLUMN: &[(&[&str], &str)] = &[(
    &["descending", "nan", "zeros", "dtype", "validity", "nulls", "collator"],
    "put it on a column",
)];

#[derive(Clone)]
pub(super) struct Table {
    columns: Vec<Column>,
    length: u32,
    /// Whether a last input lists the rows that take part.
    has_row_numbers: bool,
}

#[derive(Clone, Copy)]
struct Column {
    encoding: Encoding,
    /// Its keys' place among the inputs. Its validity follows them.
    input: usize,
    /// `None` for a column with no validity.
    nulls: Option<Nulls>,
}

impl Table {
    /// Returns it with the rows that take part.
    pub fn new(arguments: &Arguments) -> Result<(Self, Rows)> {
        let (mut columns, mut input, mut length) = (Vec::new(), 0, 0);
        for (at, column) in arguments.records("columns").unwrap_or_default().iter().enumerate() {
            let name = format!("columns[{at}]");
            let Some(keys) = column.array("keys") else {
                refuse!(InvalidArgument, "{name} has no keys")
            };
            if at == 0 {
                length = keys.checked_length(&name)?;
            }
            check_same_length(&name, keys.length, "columns[0]", length.into())?;
            let validity = column.array("validity");
            if let Some(validity) = validity {
                check_same_length(
                    &format!("{name}.validity"),
                    validity.length,
                    &name,
                    keys.length,
                )?;
            }
            let dtype = keys::dtype_of(&format!("{name}.dtype"), keys, column)?;
            let nulls = validity.map(|_| column.choice("nulls").unwrap_or_default());
            let key_bits = column.number(RANK_BITS).filter(|_| dtype.bits() <= 32);
            let key_bits = key_bits.map(|bits| (bits as u32).clamp(1, dtype.bits()));
            let encoding = Encoding::new(dtype, Order { key_bits, ..keys::order(column) });
            columns.push(Column { encoding, input, nulls });
            input += 1 + usize::from(nulls.is_some());
        }
        if columns.is_empty() {
            refuse!(OutOfRange, "columns is empty, but must have at least one column");
        }
        let row_numbers = arguments.array("rows");
        let count = row_numbers.map_or(Ok(length), |rows| rows.checked_length("rows"))?;
        Ok((Self { columns, length, has_row_numbers: row_numbers.is_some() }, Rows::flat(count)))
    }

    pub fn of_one_column(encoding: Encoding, length: u32) -> Self {
        let columns = vec![Column { encoding, input: 0, nulls: None }];
        Self { columns, length, has_row_numbers: false }
    }

    pub fn inputs(&self, rows: Rows) -> Vec<Input> {
        let mut inputs = Vec::new();
        for column in &self.columns {
            inputs.push(Input::new("keys", column.encoding.dtype, self.length));
            inputs.extend(column.nulls.map(|_| Input::new("validity", DType::U8, self.length)));
        }
        if self.has_row_numbers {
            let content = Content::RowNumbers { below: self.length };
            inputs.push(Input { content, ..Input::new("rows", DType::U32, rows.total()) });
        }
        inputs
    }

    pub fn cost(&self) -> Cost {
        let method = if self.has_row_numbers { "some rows" } else { "all rows" };
        Cost::new(&self.columns[0].encoding, method, self.columns.len() as u32)
    }

    pub fn halved(&self) -> Self {
        Self { length: self.length.div_ceil(2), ..self.clone() }
    }

    pub fn on_cpu<'a>(&self, inputs: &[&'a [u8]]) -> (Vec<SortColumn<'a>>, RowNumbers<'a>) {
        let column = |&Column { encoding, input, nulls }| SortColumn {
            encoding,
            keys: inputs[input],
            validity: nulls.map(|nulls| (inputs[input + 1], nulls)),
        };
        let row_numbers = inputs.last().filter(|_| self.has_row_numbers);
        (self.columns.iter().map(column).collect(), row_numbers.map(|it| it.as_chunks().0))
    }

    pub fn on_gpu(&self, plan: &Plan) -> Words {
        let mut words = Vec::new();
        for &Column { encoding, input, nulls } in &self.columns {
            let source = Source::packed(Slot::Input(input), encoding, Payload::None);
            pack::add_column(&mut words, source, nulls.map(|it| (Slot::Input(input + 1), it)));
        }
        Words {
            words,
            row_numbers: self.has_row_numbers.then(|| Slot::Input(plan.inputs.len() - 1)),
        }
    }
}

/// A table on the GPU: the bits of all its columns, in words.
pub(super) struct Words {
    words: Vec<Word>,
    row_numbers: Option<Slot>,
}

impl Words {
    /// Writes the numbers of the rows in order.
    pub fn order(&self, plan: &mut Plan, rows: Rows, target: Slot) {
        self.reorder(plan, rows, self.row_numbers, target);
    }

    /// The same for some places of that order. Only the rows that the first word leaves in the
    /// running are sorted.
    pub fn page(
        &self,
        plan: &mut Plan,
        length: u32,
        places: Range<u32>,
        target: Slot,
    ) -> Result<()> {
        let (page, listed) = (Page::new(plan, places), plan.words((length + 1).into()));
        let mut found = Ok(());
        plan.scoped(|plan| {
            let first = pack(plan, &self.words[0], Rows::flat(length), self.row_numbers);
            let first = Source { encoding: Encoding::new(DType::U32, Order::default()), ..first };
            found = page.list_candidates(plan, first, length, listed);
        });
        let candidates = Rows::Counted { capacity: length };
        if self.row_numbers.is_some() {
            let gather = Gather::new(self.row_numbers, 32, Some(listed));
            plan.scoped(|plan| gather.in_place(plan, candidates, listed));
        }
        self.reorder(plan, candidates, Some(listed), listed);
        page.cut_out(plan, listed, target);
        found
    }

    /// Marks the first of each run of rows that tie, given the rows in `order`.
    pub fn mark_runs(&self, plan: &mut Plan, rows: Rows, order: Slot, marks: Slot) {
        for (at, word) in self.words.iter().enumerate() {
            plan.scoped(|plan| {
                let sorted = pack(plan, word, rows, Some(order));
                runs::mark(plan, rows, sorted, marks, at > 0);
            });
        }
    }

    /// One stable sort a word, the last word first.
    fn reorder(&self, plan: &mut Plan, rows: Rows, mut order: Option<Slot>, target: Slot) {
        for word in self.words.iter().rev() {
            plan.scoped(|plan| {
                let payload = order.map_or(Payload::Indices, Payload::Values);
                let source = Source { payload, ..pack(plan, word, rows, order) };
                sort(
                    plan,
                    rows,
                    source,
                    Pair { keys: source.keys, payload: Some(target) },
                    Algorithm::Auto,
                );
            });
            order = Some(target);
        }
    }
}

fn pack(plan: &mut Plan, word: &Word, rows: Rows, addresses: Option<Slot>) -> Source {
    let packed = plan.words(rows.total().into());
    word.pack(plan, rows, addresses, packed);
    // A large sort skips empty digits by itself, so all words can share its kernels.
    let key_bits = (rows.total() < SKIPPING_TOTAL).then_some(word.bits);
    Source::packed(
        packed,
        Encoding::new(DType::U32, Order { key_bits, ..Order::default() }),
        Payload::None,
    )
}
