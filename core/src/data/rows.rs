//! How keys are divided into rows.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rows {
    /// Row-major `outer x length x inner`, worked on along the middle axis.
    Dense { outer: u32, length: u32, inner: u32 },
    /// `rows` rows over `total` keys, bounded by offsets.
    Ragged { rows: u32, total: u32 },
    /// One row, as long as a count on the GPU says but at most `capacity`. Only jobs have it.
    Counted { capacity: u32 },
}

impl Rows {
    pub const fn flat(length: u32) -> Self {
        Self::Dense { outer: 1, length, inner: 1 }
    }

    pub fn count(self) -> u32 {
        match self {
            Self::Dense { outer, inner, .. } => outer.saturating_mul(inner),
            Self::Ragged { rows, .. } => rows,
            Self::Counted { .. } => 1,
        }
    }

    /// The number of keys in all rows.
    pub fn total(self) -> u32 {
        match self {
            Self::Dense { length, .. } => self.count().saturating_mul(length),
            Self::Ragged { total, .. } => total,
            Self::Counted { capacity } => capacity,
        }
    }

    /// The longest that a row can be.
    pub fn longest(self) -> u32 {
        if let Self::Dense { length, .. } = self { length } else { self.total() }
    }

    /// The distance between neighbouring keys of a row.
    pub fn inner(self) -> u32 {
        if let Self::Dense { inner, .. } = self { inner } else { 1 }
    }

    pub fn is_dense(self) -> bool {
        matches!(self, Self::Dense { .. })
    }

    pub fn is_ragged(self) -> bool {
        matches!(self, Self::Ragged { .. })
    }

    pub fn is_strided(self) -> bool {
        self.inner() > 1
    }

    /// The same rows with `length` elements each.
    pub fn cut(self, length: u32) -> Self {
        match self {
            Self::Dense { outer, inner, .. } => Self::Dense { outer, length, inner },
            _ => Self::Dense { outer: self.count(), length, inner: 1 },
        }
    }

    /// Dense rows, each with its keys side by side.
    pub fn contiguous(self) -> Self {
        Self::Dense { outer: self.count(), length: self.longest(), inner: 1 }
    }

    /// About half the keys: fewer rows if there are several, or else shorter ones.
    pub fn halved(mut self) -> Self {
        let halve = |size: &mut u32| *size = size.div_ceil(2);
        match &mut self {
            Self::Dense { outer: size @ 2.., .. }
            | Self::Dense { inner: size @ 2.., .. }
            | Self::Dense { length: size, .. }
            | Self::Counted { capacity: size } => halve(size),
            Self::Ragged { rows, total } => [rows, total].into_iter().for_each(halve),
        }
        self
    }
}
