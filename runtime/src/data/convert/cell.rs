//! The Rust types that can fill a cell: numbers, and the levels of a factor.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use crate::data::origin::Origin;
use crate::data::text::is_missing_level;
use crate::data::{Column, Factor, Shared};
use crate::{Error, Result};

/// A primitive number or `bool`, or an `Option` of one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a number",
    note = "text needs `: factor` after its name, and rows of numbers need `: matrix`"
)]
pub trait Number: Copy + nalgebra::Scalar {
    /// The value, or NaN for `None`.
    fn to_f64(self) -> f64;

    /// A column of the values, borrowed if they are `f64`s.
    fn borrowed(values: &[Self]) -> Column<'_> {
        collect(values.iter().copied())
    }

    /// The values as `f64`s, in the same buffer if they are already.
    fn moved(values: Vec<Self>) -> Vec<f64> {
        values.into_iter().map(Self::to_f64).collect()
    }
}

pub(super) fn collect<T: Number>(values: impl IntoIterator<Item = T>) -> Column<'static> {
    values.into_iter().map(T::to_f64).collect::<Vec<_>>().into()
}

impl Number for f64 {
    #[inline]
    fn to_f64(self) -> f64 {
        self
    }

    fn borrowed(values: &[f64]) -> Column<'_> {
        Column::new(Shared::Borrowed(values))
    }

    fn moved(values: Vec<f64>) -> Vec<f64> {
        values
    }
}

impl<T: Number> Number for Option<T> {
    fn to_f64(self) -> f64 {
        self.map_or(f64::NAN, T::to_f64)
    }
}

/// A level before it is spelled out, so that a long column allocates once for each level.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key<'a> {
    Text(&'a str),
    Char(char),
    Bool(bool),
    Signed(i128),
    Unsigned(u128),
    /// The bits of a float that is no whole number.
    Fraction(u64),
}

impl Key<'_> {
    fn name(self) -> String {
        match self {
            Self::Text(text) => text.to_owned(),
            Self::Char(letter) => letter.to_string(),
            Self::Bool(truth) => truth.to_string(),
            Self::Signed(number) => number.to_string(),
            Self::Unsigned(number) => number.to_string(),
            Self::Fraction(bits) => f64::from_bits(bits).to_string(),
        }
    }
}

/// A string, `char`, `bool` or whole number, or an `Option` of one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the level of a factor",
    note = "levels are strings, `char`s, `bool`s, whole numbers or `Option`s of them"
)]
pub trait Level {
    /// `None` for a missing value.
    fn key(&self) -> Option<Key<'_>>;
}

pub(super) fn factor<'l, T: Level + 'l>(
    values: impl IntoIterator<Item = &'l T>,
    origin: Origin,
) -> Result<Factor<'static>> {
    // Computed fractions that look alike can differ in their last bit, and would split a level.
    let mut fraction = None;
    let keys = values.into_iter().map(T::key).enumerate().map_while(|(row, key)| match key {
        Some(key @ Key::Fraction(_)) => {
            fraction = Some((row, key));
            None
        }
        key => Some(key),
    });
    let mut factor = Factor::from_keys(keys, Key::name);
    if let Some((row, key)) = fraction {
        return Err(Error::data(format!(
            "a factor holds {} in {}, which is not a whole number; give its levels as strings",
            key.name(),
            origin.rows.locate(row)
        )));
    }
    factor.origin = origin;
    Ok(factor)
}

macro_rules! numbers {
    ($($number:ty)* => $to_f64:expr) => {$(
        impl Number for $number {
            #[inline]
            fn to_f64(self) -> f64 {
                $to_f64(self)
            }
        }
    )*};
}

numbers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize => |x| x as f64);
numbers!(f32 bool => f64::from);

macro_rules! levels {
    ($($level:ty),* => |$value:ident| $key:expr) => {$(
        impl Level for $level {
            #[inline]
            fn key(&self) -> Option<Key<'_>> {
                let $value = self;
                $key
            }
        }
    )*};
}

levels!(i8, i16, i32, i64, isize => |x| Some(Key::Signed(*x as i128)));
levels!(i128 => |x| Some(Key::Signed(*x)));
levels!(u8, u16, u32, u64, usize => |x| Some(Key::Unsigned(*x as u128)));
levels!(u128 => |x| Some(Key::Unsigned(*x)));
levels!(char => |letter| Some(Key::Char(*letter)));
levels!(bool => |truth| Some(Key::Bool(*truth)));
levels!(str, String, Box<str>, Rc<str>, Arc<str>, Cow<'_, str> => |text| {
    Some(text.trim()).filter(|text| !is_missing_level(text)).map(Key::Text)
});
levels!(f32, f64 => |x| match x.to_f64() {
    x if x.is_nan() => None,
    x if x.fract() == 0.0 && x.abs() < 1e38 => Some(Key::Signed(x as i128)),
    x => Some(Key::Fraction(x.to_bits())),
});

impl<T: Level + ?Sized> Level for &T {
    fn key(&self) -> Option<Key<'_>> {
        T::key(self)
    }
}

impl<T: Level> Level for Option<T> {
    fn key(&self) -> Option<Key<'_>> {
        self.as_ref()?.key()
    }
}
