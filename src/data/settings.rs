//! What settles a file that can be read in more than one way.

use anyhow::{Result, anyhow, bail};
use clap::ValueEnum;
use encoding_rs::Encoding;

use crate::text;

/// Whatever is `None` is worked out from the file, or asked for if the file does not show it.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub dates: Option<DateOrder>,
    pub decimal: Option<DecimalMark>,
    pub colons: Option<Colons>,
    pub epoch: Option<Epoch>,
    pub separator: Option<u8>,
    /// The row that holds the column names; 0 if there is none.
    pub header: Option<u32>,
    /// A sheet's name, or its number from 1.
    pub sheet: Option<String>,
    /// UTF-8 if absent. A byte-order mark overrules it.
    pub encoding: Option<&'static Encoding>,
    /// The columns whose empty cells stand for the value above.
    pub fill: Vec<String>,
    /// `fill` has `none`: in all other columns, they are empty.
    pub keeps_empty: bool,
    /// The columns to leave out.
    pub ignore: Vec<String>,
    /// Each column's name in the file, and its new one.
    pub rename: Vec<(String, String)>,
    /// Its rows are scenarios, which may have words among their numbers, and any name.
    pub is_design: bool,
    pub spelling: Spelling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum DateOrder {
    Dmy,
    Mdy,
    Ymd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum DecimalMark {
    #[value(aliases = [".", "dot"])]
    Point,
    #[value(alias = ",")]
    Comma,
}

/// What `12:30` means where it may be a duration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Colons {
    #[value(name = "h:mm", alias = "hh:mm")]
    HoursMinutes,
    #[value(name = "m:ss", alias = "mm:ss")]
    MinutesSeconds,
    Clock,
}

/// What plain numbers in a column of times count from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Epoch {
    Excel,
    Unix,
    UnixMs,
    Compact,
    None,
}

impl Epoch {
    pub(super) fn dates(self) -> bool {
        self != Self::None
    }

    /// In seconds from 1970.
    pub(super) fn timestamp(self, number: f64) -> Option<f64> {
        const DAYS_TO_1970: f64 = 25_569.0;
        match self {
            Self::Excel => Some(((number - DAYS_TO_1970) * 86_400_000.0).round() / 1000.0),
            Self::Unix => Some(number),
            Self::UnixMs => Some(number / 1000.0),
            Self::Compact | Self::None => None,
        }
    }
}

/// How messages write a setting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spelling {
    /// `--dates dmy`
    #[default]
    Flags,
    /// `dates = "dmy"`
    Keys,
}

const SEPARATORS: [(&str, u8); 5] =
    [("comma", b','), ("semicolon", b';'), ("tab", b'\t'), ("pipe", b'|'), ("space", b' ')];

impl Settings {
    pub const KEYS: [&str; 11] = [
        "dates",
        "decimal",
        "colons",
        "epoch",
        "separator",
        "header",
        "sheet",
        "encoding",
        "fill",
        "ignore",
        "rename",
    ];

    /// Sets one of [`Self::KEYS`] from what the user wrote. The last three may be set many times.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let spelt = self.spell(key, value);
        let refused = |advice: String| anyhow!("{spelt} is not known; {advice}");
        match key {
            "dates" => self.dates = Some(choice(value).map_err(refused)?),
            "decimal" => self.decimal = Some(choice(value).map_err(refused)?),
            "colons" => self.colons = Some(choice(value).map_err(refused)?),
            "epoch" => self.epoch = Some(choice(value).map_err(refused)?),
            "separator" => self.separator = Some(separator(value).map_err(refused)?),
            "header" if value.eq_ignore_ascii_case("none") => self.header = Some(0),
            "header" => {
                let advice = |_| refused("use a row number or `none`".into());
                self.header = Some(value.parse().map_err(advice)?);
            }
            "sheet" => self.sheet = Some(value.to_owned()),
            "encoding" => {
                let advice = || refused("use a name such as `windows-1252` or `utf-16le`".into());
                let known = Encoding::for_label_no_replacement(value.as_bytes());
                self.encoding = Some(known.ok_or_else(advice)?);
            }
            "fill" if value.eq_ignore_ascii_case("none") => self.keeps_empty = true,
            "fill" => self.fill.push(value.to_owned()),
            "ignore" => self.ignore.push(value.to_owned()),
            "rename" => {
                let names = value.rsplit_once('=').filter(|names| !names.1.trim().is_empty());
                let (old, new) = names.ok_or_else(|| refused("write OLD=NEW".into()))?;
                self.rename.push((old.trim().to_owned(), new.trim().to_owned()));
            }
            _ => bail!("`{key}` is not a setting; {}", text::suggestion(key, Self::KEYS)),
        }
        Ok(())
    }

    /// A setting as the user would write it, in backticks.
    pub fn spell(&self, key: &str, value: &str) -> String {
        match self.spelling {
            Spelling::Flags
                if value.chars().all(|c| c.is_alphanumeric() || "=:,._-".contains(c)) =>
            {
                format!("`--{key} {value}`")
            }
            Spelling::Flags => format!("`--{key} '{}'`", value.replace('\'', r"'\''")),
            Spelling::Keys => format!("`{key} = \"{value}\"`"),
        }
    }

    /// "add `--dates dmy` or `--dates mdy`"
    pub fn ask(&self, key: &str, one: &str, other: &str) -> String {
        format!("add {} or {}", self.spell(key, one), self.spell(key, other))
    }
}

fn choice<T: ValueEnum>(value: &str) -> Result<T, String> {
    let names = T::value_variants().iter().filter_map(T::to_possible_value);
    let names = names.map(|name| name.get_name().to_owned());
    T::from_str(value, true).map_err(|_| format!("use {}", text::list(names, "or")))
}

fn separator(value: &str) -> Result<u8, String> {
    let named = SEPARATORS.iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
    match (named, value.as_bytes()) {
        (Some(&(_, byte)), _) => Ok(byte),
        (_, b"\\t") => Ok(b'\t'),
        (_, &[byte]) if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err(format!("use one character, {}", text::list(SEPARATORS.map(|s| s.0), "or"))),
    }
}
