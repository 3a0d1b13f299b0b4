//! Numbers as people write them.

/// From here on, an `f64` skips some whole numbers.
pub(in crate::data) const LAST_EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

const POWERS: [f64; 16] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// What separates a number's whole part from its fraction.
///
/// It settles numbers such as `1,234` for [`Table::with_decimal_mark`](crate::Table::with_decimal_mark).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1.234` is a little over one, and `1,234` is over a thousand.
    Point,
    /// `1,234` is a little over one, and `1.234` is over a thousand.
    Comma,
}

impl DecimalMark {
    /// The mark itself, and the one that then groups thousands.
    fn symbols(self) -> (char, char) {
        match self {
            Self::Point => ('.', ','),
            Self::Comma => (',', '.'),
        }
    }
}

/// A number, and what its spelling shows of the decimal mark.
#[derive(Clone, Copy, Debug)]
pub(in crate::data) enum Numeral {
    /// The same under either mark: `12`, `1e5`, `12 000`.
    Unmarked(f64),
    /// A number under one mark only: `2.5`, or `1,234.5`, which is also `grouped` in thousands.
    Marked { value: f64, mark: DecimalMark, grouped: bool },
    /// `1,234` or `1.234`: `fraction` if `mark` is the decimal mark, and otherwise `whole`.
    Ambiguous { mark: DecimalMark, fraction: f64, whole: f64 },
}

impl Numeral {
    pub(in crate::data) fn parse(text: &str) -> Option<Self> {
        use DecimalMark::{Comma, Point};
        let marked = |value, mark: DecimalMark| {
            Some(Self::Marked { value, mark, grouped: text.contains(mark.symbols().1) })
        };
        if !text.contains(['.', ',']) {
            return under(text, Point).map(Self::Unmarked);
        }
        match (under(text, Point), under(text, Comma)) {
            (Some(value), None) => marked(value, Point),
            (None, Some(value)) => marked(value, Comma),
            (Some(fraction), Some(whole)) if text.contains('.') => {
                Some(Self::Ambiguous { mark: Point, fraction, whole })
            }
            (Some(whole), Some(fraction)) => Some(Self::Ambiguous { mark: Comma, fraction, whole }),
            (None, None) => None,
        }
    }

    /// The decimal mark, if the spelling proves it.
    pub(in crate::data) fn mark(self) -> Option<DecimalMark> {
        match self {
            Self::Marked { mark, .. } => Some(mark),
            _ => None,
        }
    }
}

/// The value of `text` if `mark` is the decimal mark. Thousands may be grouped.
fn under(text: &str, mark: DecimalMark) -> Option<f64> {
    let (sign, text) = match text.strip_prefix(['-', '−']) {
        Some(rest) => (-1.0, rest),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    };
    if text == "∞" || text.eq_ignore_ascii_case("inf") || text.eq_ignore_ascii_case("infinity") {
        return Some(sign * f64::INFINITY);
    }
    let (decimal, thousands) = mark.symbols();
    if !text.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let gaps = [thousands, ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
    let size = if let Some(gap) = text.chars().find(|c| gaps.contains(c)) {
        let (whole, rest) = text.split_at(text.find(decimal).unwrap_or(text.len()));
        let in_threes = whole.split(gap).enumerate().all(|(index, group)| {
            let fits = if index == 0 { group.len() <= 3 } else { group.len() == 3 };
            fits && group.bytes().all(|byte| byte.is_ascii_digit())
        });
        if !in_threes || whole.starts_with('0') {
            return None;
        }
        ungrouped(&(whole.replace(gap, "") + rest), mark)?
    } else {
        ungrouped(text, mark)?
    };
    size.is_finite().then_some(sign * size)
}

fn ungrouped(text: &str, mark: DecimalMark) -> Option<f64> {
    if mark == DecimalMark::Point {
        return fast_float2::parse(text).ok();
    }
    let mut bytes = smallvec::SmallVec::<[u8; 32]>::from_slice(text.as_bytes());
    for byte in &mut bytes {
        *byte = match *byte {
            b',' => b'.',
            b'.' => return None,
            other => other,
        };
    }
    fast_float2::parse(&bytes).ok()
}

/// The quick way to a number that loses nothing when its text is thrown away.
///
/// `None` leaves a cell to [`Numeral`]: any number with a mark when `mark` is unknown, and codes
/// such as `007` or one too long for an `f64`, which may be wanted as the levels of a factor.
#[inline(always)]
pub(in crate::data) fn plain_number(text: &str, mark: Option<DecimalMark>) -> Option<f64> {
    let (bytes, is_digit) = (text.as_bytes(), u8::is_ascii_digit);
    // Signs and first digits come at random, so they are kept out of branches.
    let is_negative = *bytes.first()? == b'-';
    if bytes.get(1).is_some_and(|second| (bytes[0] == b'0') & is_digit(second)) {
        return None;
    }
    let unsigned = &bytes[usize::from(is_negative)..];
    let size = match mark {
        _ if unsigned.len() < POWERS.len() => short_decimal(unsigned, mark),
        Some(DecimalMark::Point) if is_digit(&unsigned[0]) => {
            fast_float2::parse(unsigned).ok().filter(|&size| size < LAST_EXACT)
        }
        _ => None,
    };
    let signed = |size: f64| f64::from_bits(size.to_bits() | u64::from(is_negative) << 63);
    size.map(signed).or_else(|| other_number(text, mark))
}

/// `12.345` with at most 15 digits. They and the power of ten are exact in an `f64`, so one
/// division rounds correctly (Clinger's fast path).
#[inline]
fn short_decimal(text: &[u8], mark: Option<DecimalMark>) -> Option<f64> {
    if !text.last()?.is_ascii_digit() {
        return None;
    }
    let (mut digits, mut places) = (0i64, 0);
    for (index, &byte) in text.iter().enumerate() {
        if byte.is_ascii_digit() {
            digits = 10 * digits + i64::from(byte - b'0');
        } else if places == 0 && char::from(byte) == mark?.symbols().0 {
            places = text.len() - index - 1;
        } else {
            return None;
        }
    }
    Some(digits as f64 / POWERS[places])
}

#[inline(never)]
fn other_number(text: &str, mark: Option<DecimalMark>) -> Option<f64> {
    if mark.is_none() && text.contains('.') {
        return None;
    }
    let mark = mark.unwrap_or(DecimalMark::Point);
    let value = ungrouped(text, mark)?;
    if value.abs() < LAST_EXACT {
        return Some(value);
    }
    let is_code = text.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
    under(text, mark).filter(|_| !is_code)
}
