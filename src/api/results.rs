//! The results that have several parts.

/// The runs of a table's rows that tie in every column. [`Options::groups`](crate::Options::groups) takes it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Groups {
    /// The row numbers in order.
    pub rows: Vec<u32>,
    /// Group `g` is `rows[offsets[g]..offsets[g + 1]]`.
    pub offsets: Vec<u32>,
}

impl Groups {
    /// A column's element at each group's first row. A column that is too short gives fewer.
    pub fn keys<T: Clone>(&self, column: &[T]) -> Vec<T> {
        let first = |start: &u32| column.get(*self.rows.get(*start as usize)? as usize).cloned();
        self.offsets.iter().filter_map(first).collect()
    }
}

/// One entry for each distinct key, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unique {
    /// How many rows have each.
    pub counts: Vec<u32>,
    /// The first of those.
    pub indices: Vec<u32>,
}

impl Unique {
    /// The keys themselves, from the column that was counted.
    pub fn values<T: Clone>(&self, column: &[T]) -> Vec<T> {
        self.indices.iter().filter_map(|row| column.get(*row as usize).cloned()).collect()
    }
}
