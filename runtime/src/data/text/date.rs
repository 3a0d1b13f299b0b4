//! Dates and times of day as people write them.

use jiff::civil::{Date, Time};

/// The order of the numbers in a date such as `03/04/2020`.
///
/// It settles such dates for [`Table::with_date_order`](crate::Table::with_date_order).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    /// `03/04/2020` is the 3rd of April.
    DayFirst,
    /// `03/04/2020` is the 4th of March.
    MonthFirst,
    /// `20-03-04` is the 4th of March. A year of four digits never needs this.
    YearFirst,
}

/// A set of orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::data) struct Orders(u8);

impl Orders {
    const EACH: [DateOrder; 3] = [DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst];
    pub(in crate::data) const ALL: Self = Self(0b111);

    pub(in crate::data) fn only(order: DateOrder) -> Self {
        Self(1 << order as u8)
    }

    pub(in crate::data) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(in crate::data) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(in crate::data) fn iter(self) -> impl Iterator<Item = DateOrder> {
        Self::EACH.into_iter().filter(move |&order| !self.and(Self::only(order)).is_empty())
    }
}

/// A date, under each order that makes it one.
#[derive(Clone, Copy, Debug)]
pub(in crate::data) struct DateText {
    dates: [Option<Date>; 3],
    /// Whether year first is to be expected unasked. Only dashes are so used with a short year.
    expects_year_first: bool,
    /// Seconds after midnight on the clock.
    seconds: f64,
    /// The clock's offset from UTC in seconds, if it is given.
    pub(in crate::data) offset: Option<f64>,
}

impl DateText {
    pub(in crate::data) fn parse(text: &str) -> Option<Self> {
        let (text, (seconds, offset)) = match text.bytes().position(|byte| byte == b':') {
            Some(colon) => {
                let date = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
                (date.strip_suffix(['T', 't', ' '])?, clock(&text[date.len()..])?)
            }
            None => (text, (0.0, None)),
        };
        let [a, b, c] = three_parts(text)?;
        let by_name = |y, m, d| date(y, month(m)?, d);
        let by_number = |y, m, d| date(y, two_digits(m)?, d);
        let (dates, expects_year_first) =
            if let Some(named) = by_name(c, b, a).or_else(|| by_name(c, a, b)) {
                ([Some(named); 3], true)
            } else if a.len() == 4 {
                ([by_number(a, b, c).or_else(|| by_name(a, b, c)); 3], true)
            } else if text.contains(['-', '/', '.']) {
                ([by_number(c, b, a), by_number(c, a, b), by_number(a, b, c)], text.contains('-'))
            } else {
                return None;
            };
        let is_date = dates.iter().any(Option::is_some);
        is_date.then_some(Self { dates, expects_year_first, seconds, offset })
    }

    /// Whether it reads alike in every order, as an ISO date does.
    pub(in crate::data) fn needs_no_order(&self) -> bool {
        self.dates.iter().all(|&date| date == self.dates[0])
    }

    /// The orders that make it a date.
    pub(in crate::data) fn possible_orders(&self) -> Orders {
        Orders((0..3).map(|order| u8::from(self.dates[order].is_some()) << order).sum())
    }

    /// The orders that it may be meant in, when the user has not said.
    pub(in crate::data) fn orders(&self) -> Orders {
        let unexpected =
            if self.expects_year_first { 0 } else { Orders::only(DateOrder::YearFirst).0 };
        Orders(self.possible_orders().0 & !unexpected)
    }

    /// Days since 1970-01-01 00:00 UTC, if it is a date in that order.
    pub(in crate::data) fn days(&self, order: DateOrder) -> Option<f64> {
        const EPOCH: Date = Date::constant(1970, 1, 1);
        let days = self.dates[order as usize]?.duration_since(EPOCH).as_secs() / 86_400;
        Some(days as f64 + (self.seconds - self.offset.unwrap_or(0.0)) / 86_400.0)
    }
}

fn three_parts(text: &str) -> Option<[&str; 3]> {
    if let [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _] = text.as_bytes() {
        return Some([&text[..4], &text[5..7], &text[8..]]);
    }
    let mut parts = text.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    match std::array::from_fn(|_| parts.next()) {
        [Some(a), Some(b), Some(c), None] => Some([a, b, c]),
        // Stata and SAS write 15jan2020.
        [Some(whole), None, ..] if whole.as_bytes().get(2)?.is_ascii_alphabetic() => {
            Some([whole.get(..2)?, whole.get(2..5)?, whole.get(5..)?])
        }
        _ => None,
    }
}

/// The value of one to four digits.
fn digits(text: &str) -> Option<i16> {
    let push =
        |number, byte: u8| byte.is_ascii_digit().then(|| 10 * number + i16::from(byte - b'0'));
    (1..=4).contains(&text.len()).then(|| text.bytes().try_fold(0, push))?
}

fn two_digits(text: &str) -> Option<i8> {
    digits(text).filter(|_| text.len() <= 2).map(|number| number as i8)
}

fn date(year: &str, month: i8, day: &str) -> Option<Date> {
    let year = match (year.len(), digits(year)?) {
        (4, year) => year,
        (2, year @ ..40) => 2000 + year,
        (2, year) => 1900 + year,
        _ => return None,
    };
    let ordinal = || ["st", "nd", "rd", "th"].iter().find_map(|suffix| day.strip_suffix(suffix));
    let day = two_digits(day).or_else(|| two_digits(ordinal()?))?;
    // Most cells are tried in a wrong order too, and jiff's errors allocate.
    (month <= 12).then(|| Date::new(year, month, day).ok())?
}

/// The number of an English month, from three or more of its letters.
fn month(text: &str) -> Option<i8> {
    const NAMES: &str =
        "january february march april may june july august september october november december";
    if text.len() < 3 || !text.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    let is_meant =
        |name: &str| name.get(..text.len()).is_some_and(|n| n.eq_ignore_ascii_case(text));
    NAMES.split(' ').position(is_meant).map(|index| index as i8 + 1)
}

/// Seconds after midnight and the offset from UTC, of `8:30`, `8:30:15.5 PM` or `08:30+01:00`.
fn clock(text: &str) -> Option<(f64, Option<f64>)> {
    let end = text.find(|c: char| !c.is_ascii_digit() && c != ':' && c != '.');
    let (time, rest) = text.split_at(end.unwrap_or(text.len()));
    let mut parts = time.splitn(3, ':');
    let (hour, minute) = (two_digits(parts.next()?)?, two_digits(parts.next()?)?);
    let second = parts.next().map_or(Some(0.0), |s| s.parse().ok().filter(|&s: &f64| s < 61.0))?;

    let rest = rest.trim_start();
    let half = |name: &str| rest.get(..2).is_some_and(|half| half.eq_ignore_ascii_case(name));
    let (hour, zone) = match (half("am"), half("pm")) {
        (false, false) => (hour, rest),
        _ if hour > 12 => return None,
        (_, pm) => (hour % 12 + 12 * i8::from(pm), rest[2..].trim_start()),
    };
    let time = Time::new(hour, minute, 0, 0).ok()?;
    let offset = if zone.is_empty() { None } else { Some(offset(zone)?) };
    Some((time.duration_since(Time::midnight()).as_secs_f64() + second, offset))
}

fn offset(zone: &str) -> Option<f64> {
    if matches!(zone, "Z" | "z" | "UTC" | "GMT") {
        return Some(0.0);
    }
    let size = zone.strip_prefix(['+', '-'])?;
    let (hours, minutes) = size.split_once(':').or_else(|| size.split_at_checked(2))?;
    let minutes = if minutes.is_empty() { 0 } else { two_digits(minutes)? };
    let size = Time::new(two_digits(hours)?, minutes, 0, 0).ok()?.duration_since(Time::midnight());
    Some(if zone.starts_with('-') { -size.as_secs_f64() } else { size.as_secs_f64() })
}
