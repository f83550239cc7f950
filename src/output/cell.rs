//! One value in a table of results.

use serde::{Serialize, Serializer};

use crate::text;

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Text(String),
    Number(f64),
    /// A number that is never rounded, such as a setting.
    Exact(f64),
    Empty,
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<f64> for Cell {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<Option<f64>> for Cell {
    fn from(number: Option<f64>) -> Self {
        number.map_or(Self::Empty, Self::Number)
    }
}

impl Cell {
    pub fn for_people(&self) -> String {
        match self {
            Self::Text(text) => text::printable(text),
            Self::Number(number) => text::rounded(*number),
            Self::Exact(number) => text::exact(*number),
            Self::Empty => String::new(),
        }
    }
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Text(ref text) => text.serialize(serializer),
            Self::Number(number) | Self::Exact(number) if number == number as i64 as f64 => {
                (number as i64).serialize(serializer)
            }
            Self::Number(number) | Self::Exact(number) => number.serialize(serializer),
            Self::Empty => serializer.serialize_none(),
        }
    }
}
