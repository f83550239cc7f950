//! Distribution tables, and the streams that they draw from.

use std::sync::Arc;

use super::Checked;
use super::compiler::Compiler;
use super::field::Field;
use super::tables::{Content, Wanted};
use super::value::{Bounds, Place, Scope};
use crate::expr::{Expr, Varying};
use crate::model::Draw;
use crate::random::{Arguments, Distribution, Family, Law};
use crate::text;

/// Named distributions that mention others could otherwise multiply without end.
const MOST_NESTED_MENTIONS: usize = 100_000;

/// `{ kind = "exp", mean = … }`
pub fn template(family: Family) -> String {
    let keys: String =
        family.keys().filter(|&key| key != "negative").map(|key| format!(", {key} = …")).collect();
    format!("{{ kind = \"{}\"{keys} }}", family.name())
}

impl<'a> Compiler<'a> {
    pub fn named_distribution(&mut self, mention: &Field<'a>, place: Place) -> Checked<Expr> {
        self.nested_mentions += usize::from(!self.expanding.is_empty());
        if self.nested_mentions > MOST_NESTED_MENTIONS || self.has_given_up() {
            return Err(mention.key_problem(
                "is mentioned by other distributions too often",
                "use fewer layers of named distributions",
            ));
        }
        if !mention.node.is_table() {
            return Err(mention
                .expected("a table", "[distribution.drilling] with kind = \"exp\" and mean = 5"));
        }
        self.expand(mention, |this| this.distribution(mention, place))
    }

    pub fn distribution(&mut self, table: &Field<'a>, place: Place) -> Checked<Expr> {
        let (family, place) = (family(table)?, Place { wanted: Wanted::Number, ..place });
        place.require(Scope::Replication, table.node.span, "a distribution")?;
        let aliases = family.parameters().iter().filter_map(|parameter| parameter.alias);
        let keys: Vec<&str> = family.keys().chain(["shift", "key", "kind"]).collect();
        for field in table.entries().filter(|field| {
            !keys.contains(&field.key) && !aliases.clone().any(|alias| alias == field.key)
        }) {
            let mut problem =
                field.unknown_key(&format!("`{}`", family.name()), keys.iter().copied());
            if field.key == "rate" {
                problem.help = format!("write {}; the mean is 1 ÷ the rate", template(family));
                return Err(problem);
            }
            self.problems.push(problem);
        }

        let mut numbers = Vec::new();
        for parameter in family.parameters() {
            let spellings: Vec<&str> =
                [parameter.name].into_iter().chain(parameter.alias).collect();
            numbers.push(match (spellings.iter().any(|key| table.has(key)), parameter.default) {
                (true, _) => self.value_at(&table.one_of(&spellings)?, place)?,
                (false, Some(default)) => Expr::Const(default),
                (false, None) => {
                    return Err(
                        table.missing(&[parameter.name], &format!("write {}", template(family)))
                    );
                }
            });
        }
        let shift = table
            .get("shift")
            .map_or(Ok(Expr::Const(0.0)), |field| self.value_at(&field, place))?;
        let mut list = |key| {
            table
                .get(key)
                .filter(|_| family.lists().contains(&key))
                .map(|field| self.constants_in(&field))
                .transpose()
        };
        let mut arguments = Arguments {
            values: list("values")?.unwrap_or_default(),
            weights: list("weights")?,
            negative: table.get("negative").map_or(Ok(false), |field| field.flag())?,
            ..Arguments::default()
        };
        let key = table.get("key").map_or(Ok(table.path.as_str()), |field| field.text())?;

        let constants: Option<Vec<f64>> =
            numbers.iter().chain([&shift]).map(Expr::constant).collect();
        let Some([constants @ .., constant_shift]) = constants.as_deref() else {
            self.constants.extend(arguments.values.iter());
            return Ok(Expr::Varying(
                Varying { family, numbers, shift, fixed: arguments, stream: self.stream(key) }
                    .into(),
            ));
        };
        arguments.numbers[..constants.len()].copy_from_slice(constants);
        arguments.shift = *constant_shift;
        let distribution = Distribution::new(family, &arguments).map_err(|invalid| match table
            .get(invalid.parameter)
        {
            Some(field) => field.problem(invalid.problem, format!("write {}", template(family))),
            None => table.problem(
                format!("is not a distribution: {invalid}"),
                format!("write {}", template(family)),
            ),
        })?;
        if let Some(note) =
            distribution.misleading_mean().filter(|_| place.is_quantity && !table.has("negative"))
        {
            let help = "add `negative = true` to keep negative values, or `negative = false` to draw them again";
            return Err(table.problem(format!("must state `negative`: {note}"), help));
        }
        if let Law::Const(value) = distribution.law {
            return Ok(Expr::Const(value + distribution.shift));
        }
        let (least, most) = distribution.bounds();
        let listed =
            distribution.law.listed_values().iter().map(|value| value + distribution.shift);
        self.constants.extend(listed.chain((least == most).then_some(least)));
        Ok(Expr::Draw(self.draw(distribution, key)))
    }

    fn constants_in(&mut self, field: &Field<'a>) -> Checked<Arc<[f64]>> {
        let content = if field.key == "values" { Content::Lengths } else { Content::Amounts };
        if field.node.is_table() {
            return self.file_column(field, content, Bounds::Any);
        }
        self.written_list(field, |this, item| this.fixed(item, Bounds::Any)).map(Arc::from)
    }

    pub fn draw(&mut self, distribution: Distribution, key: &str) -> u32 {
        let stream = self.stream(key);
        self.draws.push(Draw { distribution, stream });
        self.draws.len() as u32 - 1
    }

    fn stream(&mut self, key: &str) -> u32 {
        let stream = self.streams.add(key);
        self.stream_uses.resize(self.streams.names.len(), 0);
        self.stream_uses[stream as usize] += 1;
        stream
    }
}

fn family(table: &Field) -> Checked<Family> {
    let names = || Family::all().map(Family::name);
    let help = "a distribution looks like { kind = \"exp\", mean = 5 }; to change one that is named, set NAME.mean";
    let kind = table.get("kind").ok_or_else(|| table.missing(&["kind"], help))?;
    let name = kind.text()?;
    Family::named(name).ok_or_else(|| {
        let close = text::did_you_mean(name, Family::all().flat_map(Family::spellings));
        kind.problem(
            "is not a kind of distribution",
            close.unwrap_or_else(|| text::suggestion(name, names())),
        )
    })
}
