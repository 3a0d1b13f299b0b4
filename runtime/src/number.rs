//! Serialises numbers that may be infinite or NaN, which JSON would turn into `null`.
//!
//! In a format meant for people they are the strings `"Infinity"`, `"-Infinity"` and `"NaN"`,
//! which Python's `float`, JavaScript's `Number` and R's `as.numeric` all read.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) fn serialize<T: Numbers, S: Serializer>(value: &T, to: S) -> Result<S::Ok, S::Error> {
    if to.is_human_readable() { value.spelt().serialize(to) } else { value.serialize(to) }
}

pub(crate) fn deserialize<'de, T: Numbers, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    match from.is_human_readable() {
        true => T::read(Deserialize::deserialize(from)?).map_err(D::Error::custom),
        false => T::deserialize(from),
    }
}

/// A number, or a structure that holds some.
pub(crate) trait Numbers: Serialize + DeserializeOwned {
    type Spelt: Serialize + DeserializeOwned;

    fn spelt(&self) -> Self::Spelt;
    fn read(spelt: Self::Spelt) -> Result<Self, String>;
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, \"Infinity\", \"-Infinity\" or \"NaN\"")]
pub(crate) enum Spelt {
    Digits(f64),
    Word(String),
}

impl Numbers for f64 {
    type Spelt = Spelt;

    fn spelt(&self) -> Spelt {
        match self.is_finite() {
            true => Spelt::Digits(*self),
            false => Spelt::Word(self.to_string().replace("inf", "Infinity")),
        }
    }

    fn read(spelt: Spelt) -> Result<Self, String> {
        match spelt {
            Spelt::Digits(value) => Ok(value),
            Spelt::Word(word) => word.parse().map_err(|_| format!("`{word}` is not a number")),
        }
    }
}

impl Numbers for [f64; 2] {
    type Spelt = [Spelt; 2];

    fn spelt(&self) -> Self::Spelt {
        self.each_ref().map(f64::spelt)
    }

    fn read([first, second]: Self::Spelt) -> Result<Self, String> {
        Ok([f64::read(first)?, f64::read(second)?])
    }
}

impl Numbers for (String, f64) {
    type Spelt = (String, Spelt);

    fn spelt(&self) -> Self::Spelt {
        (self.0.clone(), self.1.spelt())
    }

    fn read((name, value): Self::Spelt) -> Result<Self, String> {
        Ok((name, f64::read(value)?))
    }
}

impl<T: Numbers> Numbers for Vec<T> {
    type Spelt = Vec<T::Spelt>;

    fn spelt(&self) -> Self::Spelt {
        self.iter().map(T::spelt).collect()
    }

    fn read(spelt: Self::Spelt) -> Result<Self, String> {
        spelt.into_iter().map(T::read).collect()
    }
}
