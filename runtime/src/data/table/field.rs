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

#[derive(Debug)]
pub(super) struct Field {
    pub(super) cells: Cells,
    mark: OnceLock<Option<DecimalMark>>,
    orders: OnceLock<Orders>,
}

impl Field {
    pub(super) fn new(cells: Cells) -> Arc<Self> {
        Arc::new(Self { cells, mark: OnceLock::new(), orders: OnceLock::new() })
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

    /// The orders that fit every date in it.
    pub(super) fn orders(&self) -> Orders {
        *self.orders.get_or_init(|| {
            let dates = self.values().filter_map(DateText::parse);
            dates.fold(Orders::ALL, |orders, date| orders.and(date.orders()))
        })
    }
}
