//! What the operations on a table's columns share. To the engine, a table is one flat row.

use std::ops::Range;

use super::arguments::Arguments;
use super::request::Cost;
use crate::data::{Content, DType, Encoding, Input, Order, Rows, check_same_length};
use crate::error::{Result, refuse};
use crate::plan::{Plan, Slot};
use crate::primitives::gather::Gather;
use crate::primitives::pack::{self, Word};
use crate::primitives::page::Page;
use crate::primitives::sort::{Algorithm, SKIPPING_TOTAL, sort};
use crate::primitives::{Pair, Payload, Source, runs};

pub(super) const ON_A_COLUMN: &[(&[&str], &str)] = &[(
    &["descending", "nan", "zeros", "dtype", "validity", "nulls", "collator"],
    "put it on a column",
)];

#[derive(Clone)]
pub(super) struct Table {
    /// Each has an input.
    pub columns: Vec<Encoding>,
    length: u32,
    /// Whether a last input lists the rows that take part.
    has_row_numbers: bool,
}

impl Table {
    /// Returns it with the rows that take part.
    pub fn new(arguments: &Arguments) -> Result<(Self, Rows)> {
        let (mut columns, mut length) = (Vec::new(), None);
        for (at, column) in arguments.columns.as_deref().unwrap_or_default().iter().enumerate() {
            let name = format!("columns[{at}]");
            let Some(keys) = column.keys else { refuse!(InvalidArgument, "{name} has no keys") };
            let length = *length.get_or_insert(keys.checked_length(&name)?);
            check_same_length(&name, keys.length, "columns[0]", length.into())?;
            if let Some(validity) = column.validity {
                check_same_length(
                    &format!("{name}.validity"),
                    validity.length,
                    &name,
                    keys.length,
                )?;
            }
            let (dtype, mut order) =
                (column.checked_dtype(keys, &format!("{name}."))?, column.order());
            order.key_bits = order.key_bits.map(|bits| bits.clamp(1, dtype.bits()));
            columns.push(Encoding::new(dtype, order));
        }
        let Some(length) = length else {
            refuse!(OutOfRange, "columns is empty, but must have at least one column")
        };
        let count = arguments.rows.map_or(Ok(length), |rows| rows.checked_length("rows"))?;
        Ok((Self { columns, length, has_row_numbers: arguments.rows.is_some() }, Rows::flat(count)))
    }

    pub fn of_one_column(encoding: Encoding, length: u32) -> Self {
        Self { columns: vec![encoding], length, has_row_numbers: false }
    }

    pub fn inputs(&self, rows: Rows) -> Vec<Input> {
        let mut inputs: Vec<_> = self
            .columns
            .iter()
            .map(|column| Input::new("keys", column.dtype, self.length))
            .collect();
        if self.has_row_numbers {
            let content = Content::RowNumbers { below: self.length };
            inputs.push(Input { content, ..Input::new("rows", DType::U32, rows.total()) });
        }
        inputs
    }

    pub fn cost(&self) -> Cost {
        let method = if self.has_row_numbers { "some rows" } else { "all rows" };
        Cost::new(&self.columns[0], method, self.columns.len() as u32)
    }

    pub fn halved(&self) -> Self {
        Self { length: self.length.div_ceil(2), ..self.clone() }
    }

    pub fn on_gpu(&self, plan: &Plan) -> Words {
        let mut words = Vec::new();
        for (input, &encoding) in self.columns.iter().enumerate() {
            pack::add_column(
                &mut words,
                Source::packed(Slot::Input(input), encoding, Payload::None),
            );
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
