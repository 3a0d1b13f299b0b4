//! A table's column as it is stored, before anyone has said what it is for.

use std::sync::{Arc, OnceLock};

use crate::data::Column;
use crate::data::text::{DateText, DecimalMark, Numeral, Orders, Texts, is_missing_value};

#[derive(Debug)]
pub(in crate::data) enum Cells {
    /// With the decimal mark that their spelling proved, if it proved one.
    Numbers(Column<'static>, Option<DecimalMark>),
    /// Anything else, which is interpreted only when it is asked for.
    Text(Texts),
}

/// What the dates in a column show of their order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dates {
    /// The orders that every date may be meant in.
    pub(super) likely: Orders,
    /// The orders that make every one a date.
    pub(super) possible: Orders,
    pub(super) need_no_order: bool,
    /// Whether the column holds nothing else.
    pub(super) fill_column: bool,
}

#[derive(Debug)]
pub(super) struct Field {
    pub(super) cells: Cells,
    mark: OnceLock<Option<DecimalMark>>,
    dates: OnceLock<Dates>,
}

impl Field {
    pub(super) fn new(cells: Cells) -> Arc<Self> {
        Arc::new(Self { cells, mark: OnceLock::new(), dates: OnceLock::new() })
    }

    pub(super) fn texts(&self) -> Option<&Texts> {
        match &self.cells {
            Cells::Numbers(..) => None,
            Cells::Text(texts) => Some(texts),
        }
    }

    fn values(&self) -> impl Iterator<Item = &str> {
        self.texts().into_iter().flat_map(Texts::iter).filter(|text| !is_missing_value(text))
    }

    /// The decimal mark, if this is a column of numbers that proves one.
    pub(super) fn mark(&self) -> Option<DecimalMark> {
        *self.mark.get_or_init(|| match self.cells {
            Cells::Numbers(_, mark) => mark,
            Cells::Text(_) => self
                .values()
                .try_fold(None, |mark, text| Some(mark.or(Numeral::parse(text)?.mark())))?,
        })
    }

    pub(super) fn dates(&self) -> Dates {
        *self.dates.get_or_init(|| {
            let (likely, possible) = (Orders::ALL, Orders::ALL);
            let mut dates = Dates { likely, possible, need_no_order: true, fill_column: true };
            for date in self.values().map(DateText::parse) {
                dates.fill_column &= date.is_some();
                if let Some(date) = date {
                    dates.likely = dates.likely.and(date.orders());
                    dates.possible = dates.possible.and(date.possible_orders());
                    dates.need_no_order &= date.needs_no_order();
                }
            }
            dates
        })
    }
}
