//! Reading a column of text as levels, numbers, truths or dates, and refusing to guess.

use std::collections::HashMap;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::Table;
use crate::data::text::{
    DateOrder, DateText, DecimalMark, Numeral, Orders, Texts, excerpt, is_missing_level,
    is_missing_value, is_value, truth,
};
use crate::data::{Column, Factor};
use crate::{Error, Result};

/// Column `index` of a table, which holds `texts`.
pub(super) struct TextColumn<'t> {
    pub(super) table: &'t Table,
    pub(super) index: usize,
    pub(super) texts: &'t Texts,
}

impl<'t> TextColumn<'t> {
    /// The cells of the rows that the table has kept.
    fn cells(&self) -> impl Iterator<Item = &'t str> {
        (0..self.table.len).map(|row| self.texts.get(self.table.rows.original(row)))
    }

    fn fault(&self, row: usize, reason: &str) -> Error {
        Error::data(format!(
            "column `{}` holds `{}` in {}, {reason}",
            excerpt(&self.table.names[self.index]),
            excerpt(self.texts.get(self.table.rows.original(row))),
            self.table.rows.locate(row)
        ))
    }

    pub(super) fn factor(&self) -> Result<Factor<'static>> {
        let levels = || self.cells().map(|text| Some(text).filter(|text| !is_missing_level(text)));
        let mut factor = Factor::from_keys(levels(), str::to_owned);
        // An accent may be saved apart from its letter, and is the same text.
        if !factor.levels().iter().all(|level| is_nfc(level)) {
            let joined: HashMap<&str, String> =
                factor.levels().iter().map(|level| (&level[..], level.nfc().collect())).collect();
            let keys = levels().map(|level| Some(joined[level?].as_str()));
            factor = Factor::from_keys(keys, str::to_owned);
        }
        if !self.table.rows.are_in_file() {
            return Ok(factor);
        }
        let fault = |level: &str, reason: &str| {
            self.fault(
                self.cells().position(|text| text.nfc().eq(level.chars())).unwrap_or(0),
                reason,
            )
        };
        let mut spellings = HashMap::new();
        for level in factor.levels() {
            if level.contains(char::REPLACEMENT_CHARACTER) {
                return Err(fault(level, "which is not UTF-8; save the file as UTF-8"));
            }
            // Case is meant in short codes, such as the genotypes AA, Aa and aa.
            let is_word = level.chars().filter(|letter| letter.is_alphabetic()).count() > 2;
            let twin = spellings.insert(level.trim_end_matches('.').to_lowercase(), level);
            if let Some(twin) = twin.filter(|_| is_word) {
                let reason =
                    format!("and `{}` elsewhere; spell each level one way", excerpt(level));
                return Err(fault(twin, &reason));
            }
        }
        Ok(factor)
    }

    /// The first number or date sets the kind, so that the error blames the odd cell.
    pub(super) fn interpret(&self) -> Result<Column<'static>> {
        match self.cells().find(|text| is_value(text)) {
            Some(text) if Numeral::parse(text).is_some() => self.numbers(),
            Some(_) => self.dates(),
            None => self.convert(|text| {
                truth(text).ok_or_else(|| {
                    "which is not a number or a date; for categories, declare it as a `factor`"
                        .into()
                })
            }),
        }
    }

    /// Reads each cell that is not missing. An `Err` from `read` is the reason that it is at fault.
    fn convert(
        &self,
        mut read: impl FnMut(&'t str) -> Result<f64, String>,
    ) -> Result<Column<'static>> {
        let mut values = Vec::with_capacity(self.table.len);
        for (row, text) in self.cells().enumerate() {
            let value = if is_missing_value(text) { Ok(f64::NAN) } else { read(text) };
            values.push(value.map_err(|reason| self.fault(row, &reason))?);
        }
        Ok(values.into())
    }

    fn numbers(&self) -> Result<Column<'static>> {
        let numerals = || self.texts.iter().filter_map(|text| Some((text, Numeral::parse(text)?)));
        let witness = numerals().find_map(|(text, numeral)| Some((text, numeral.mark()?)));
        let chosen = self.table.decimal_mark;
        let decimal = witness.map(|(_, mark)| mark).or(chosen).or_else(|| self.mark_of_file());
        // Beside 2.5, 1,234 may be a slip of the hand; beside 52,340.5 it is a thousand and more.
        let mut groups_thousands = None;
        let is_grouped = |(_, numeral)| matches!(numeral, Numeral::Marked { grouped: true, .. });

        self.convert(|text| match Numeral::parse(text) {
            None => Err("which is not a number; correct it, or write NA if it is missing".into()),
            Some(Numeral::Unmarked(value)) => Ok(value),
            Some(Numeral::Marked { value, mark, .. }) if Some(mark) == decimal => Ok(value),
            Some(Numeral::Marked { .. }) => Err(format!(
                "whose decimal mark is not that of `{}`; use one mark throughout",
                excerpt(witness.map_or("", |(text, _)| text))
            )),
            Some(Numeral::Ambiguous { mark, fraction, .. }) if Some(mark) == decimal => {
                Ok(fraction)
            }
            Some(Numeral::Ambiguous { fraction, whole, .. }) => {
                let is_chosen = chosen.is_some() && chosen == decimal;
                if *groups_thousands.get_or_insert_with(|| is_chosen || numerals().any(is_grouped))
                {
                    return Ok(whole);
                }
                Err(format!(
                    "which is ambiguous: {fraction} or {whole}; choose with \
                     `table.with_decimal_mark(DecimalMark::Point)` or `DecimalMark::Comma`"
                ))
            }
        })
    }

    /// The one mark that the table's other numbers prove, or failing any the usual one.
    fn mark_of_file(&self) -> Option<DecimalMark> {
        let mut marks = self.table.fields.iter().filter_map(|field| field.mark());
        match marks.next() {
            Some(first) => marks.all(|mark| mark == first).then_some(first),
            None => Some(self.table.source.usual_mark),
        }
    }

    fn dates(&self) -> Result<Column<'static>> {
        let orders = self.orders()?;
        let (mut has_zone, mut has_no_zone) = (false, false);
        let column = self.convert(|text| {
            let date = DateText::parse(text).ok_or_else(|| match Numeral::parse(text) {
                Some(_) => {
                    "which is not a date, though it may be a spreadsheet's serial number \
                            for one; format the whole column as dates, and save it again"
                }
                None => "which is not a date; correct it, or write NA if it is missing",
            })?;
            has_zone |= date.offset.is_some_and(|offset| offset != 0.0);
            has_no_zone |= date.offset.is_none();
            if has_zone && has_no_zone {
                return Err("where only some times have an offset from UTC; give it for all".into());
            }
            let mut readings = orders.iter().filter_map(|order| date.days(order));
            let days = readings.next().ok_or("which is not a date in the order that was chosen")?;
            if readings.any(|other| other != days) {
                return Err("which is ambiguous: day and month cannot be told apart; choose with \
                     `table.with_date_order(DateOrder::DayFirst)` or `DateOrder::MonthFirst`"
                    .into());
            }
            Ok(days)
        })?;
        Ok(column.of_dates())
    }

    /// The orders left open by the user's choice, else this column, else the other columns.
    fn orders(&self) -> Result<Orders> {
        let dates = self.table.fields[self.index].dates();
        if dates.need_no_order {
            return Ok(Orders::only(DateOrder::YearFirst));
        }
        let own = dates.likely;
        let is_proven = own.iter().count() == 1;
        if let Some(chosen) = self.table.date_order.map(Orders::only) {
            // A choice that cannot be meant for this column was made for its neighbour.
            return Ok(if is_proven && dates.possible.and(chosen).is_empty() {
                own
            } else {
                chosen
            });
        }
        if own.is_empty() {
            let mut orders = Orders::ALL;
            for (row, date) in self.cells().map(DateText::parse).enumerate() {
                orders = orders.and(date.map_or(Orders::ALL, |date| date.orders()));
                if orders.is_empty() {
                    let reason = "which fits no order of day and month that the dates above do; \
                                  use one order throughout, or write dates as 2020-03-31";
                    return Err(self.fault(row, reason));
                }
            }
            return Ok(orders);
        }
        if is_proven {
            return Ok(own);
        }
        let columns = self.table.fields.iter().map(|field| field.dates()).filter(|d| d.fill_column);
        let shared = columns.fold(own, |orders, dates| orders.and(dates.likely));
        Ok(if shared.is_empty() { own } else { shared })
    }
}
