//! The keys that are particular to each kind of element.

use super::Checked;
use super::compiler::Compiler;
use super::field::Field;
use super::grammar;
use super::value::{Bounds, Scope, places};
use crate::expr::{Expr, Variable};
use crate::grid::tidy;
use crate::model::{
    Assembly, Batch, Branch, Conveyor, Element, ElementId, Interrupted, Kind, Order, Part, Split,
    Staffing, Station, UNLIMITED,
};

impl<'a> Compiler<'a> {
    pub fn element(&mut self, id: ElementId) -> Element {
        let (kind, table) = self.names.elements[id as usize].clone();
        let kind = match kind {
            "source" => Kind::Source(self.source(&table).into()),
            "station" | "task" => Kind::Station(self.station(&table, kind == "task").into()),
            "delay" => Kind::Delay,
            "conveyor" => Kind::Conveyor(self.conveyor(&table).into()),
            "pack" => Kind::Pack(self.batch(&table, "size", "size").into()),
            "unpack" => Kind::Unpack,
            "split" => Kind::Split(self.split(&table).into()),
            "join" => Kind::Join,
            "assemble" => Kind::Assemble(self.assembly(&table).into()),
            "resource" => Kind::Resource(self.staffing(&table, "count").into()),
            _ => Kind::Sink,
        };
        Element {
            name: table.key.to_owned(),
            kind,
            measures: Vec::new(),
            types: Vec::new(),
            steps: Vec::new(),
            feeders: Vec::new(),
            contest: None,
            is_released: false,
        }
    }

    fn station(&mut self, table: &Field<'a>, is_task: bool) -> Station {
        let batch = self.optional(table, "batch", |this, batch| {
            if this.check(batch, &grammar::BATCH) && !batch.has("min") && !batch.has("max") {
                return Err(batch.missing(&["min", "max"], "say how many are served together"));
            }
            Ok(this.batch(batch, "min", "max"))
        });
        Station {
            staffing: if is_task { Staffing::always(0) } else { self.staffing(table, "servers") },
            queue: self
                .fixed_key(table, "queue", Bounds::WholeOrUnlimited)
                .map_or(UNLIMITED, places),
            order: self.optional(table, "order", Self::order).unwrap_or(Order::Fifo),
            batch,
            lanes: Vec::new(),
            is_task,
            competes: false,
            pools_needs: false,
            sorts_by_setup: false,
            service_level: self.optional(table, "service_level", Self::service_level),
            has_stable_choice: false,
            has_stable_requests: false,
        }
    }

    fn service_level(&mut self, field: &Field<'a>) -> Checked<Expr> {
        let limit = self.value(field, Scope::Entity, Bounds::Time)?;
        let is_fixed = match &limit {
            Expr::ByType(by_type) => by_type.all().all(|limit| limit.constant().is_some()),
            limit => limit.constant().is_some(),
        };
        let help = "give the longest wait that is in time, such as \"20s\", or one for each type with `by_type`";
        if is_fixed { Ok(limit) } else { Err(field.problem("must be a fixed time", help)) }
    }

    fn order(&mut self, field: &Field<'a>) -> Checked<Order> {
        let rank = match field.node.text().map(str::to_lowercase).as_deref() {
            Some("fifo") => return Ok(Order::Fifo),
            Some("lifo") => return Ok(Order::Lifo),
            _ => self.quantity(field, Scope::Choice)?,
        };
        Ok(Order::By {
            at_each_choice: rank.reads(|variable| {
                variable.changes_while_waiting() || variable == Variable::SetupTime
            }),
            reads_step_time: rank.reads(|variable| variable == Variable::StepTime),
            rank,
        })
    }

    fn batch(&mut self, table: &Field<'a>, min_key: &str, max_key: &str) -> Batch {
        let min = self.fixed_key(table, min_key, Bounds::Whole(1, UNLIMITED)).map_or(1, places);
        let max = self.optional(table, max_key, |this, field| {
            match places(this.fixed(field, Bounds::WholeOrUnlimited)?) {
                max if max < min && min_key != max_key => {
                    Err(field.problem(format!("is less than `min`, which is {min}"), "raise it"))
                }
                max => Ok(max),
            }
        });
        // A timeout is for a batch that is not full, so without `min` it waits to be full.
        let min = max
            .filter(|&max| table.has("timeout") && !table.has(min_key) && max != UNLIMITED)
            .unwrap_or(min);
        Batch {
            min,
            max: max.unwrap_or(min),
            same: self.value_key(table, "same", Scope::Entity, Bounds::Any),
            timeout: self.value_key(table, "timeout", Scope::Entity, Bounds::TimeOrNever),
        }
    }

    /// A length or a speed, for which people tend to write a unit.
    fn distance(&mut self, field: &Field<'a>) -> Checked<f64> {
        let help = "distances are plain numbers in any one unit; `speed` is so many in each `time_unit`, or as in \"0.2 / 1s\"";
        self.fixed(field, Bounds::Positive).map_err(|mut problem| {
            if field.node.text().is_some_and(|text| text.starts_with(|c: char| c.is_ascii_digit()))
            {
                help.clone_into(&mut problem.help);
            }
            problem
        })
    }

    fn conveyor(&mut self, table: &Field<'a>) -> Conveyor {
        let [length, speed, spacing] =
            ["length", "speed", "spacing"].map(|key| self.optional(table, key, Self::distance));
        if let (Some(length), Some(spacing), Some(field)) = (length, spacing, table.get("spacing"))
            && spacing > length
        {
            self.problems.push(
                field
                    .problem("is more than the conveyor's `length`, so nothing fits", "shorten it"),
            );
        }
        let [length, speed, spacing] = [length, speed, spacing].map(|value| value.unwrap_or(1.0));
        let staffing = Staffing { breakdowns: self.breakdowns(table), ..Staffing::always(1) };
        for (mode, field) in
            staffing.breakdowns.iter().zip(table.get("breakdown").iter().flat_map(Field::items))
        {
            if mode.part != Interrupted::Resume {
                self.refuse(&field, "part", "on a conveyor, which just stops", "remove it");
            }
        }
        let (transit, headway) = (tidy(length / speed), tidy(spacing / speed));
        if !transit.is_finite() {
            self.problems
                .push(table.key_problem("would take for ever to cross", "raise its `speed`"));
        }
        self.constants.extend([transit, headway]);
        Conveyor {
            staffing,
            transit,
            headway,
            places: places(tidy(length / spacing)),
            accumulate: table.flag_or("accumulate", true),
        }
    }

    fn split(&mut self, table: &Field<'a>) -> Split {
        let parts = self.optional(table, "into", |_, into| {
            into.list("into = [{ count = 3, to = \"sew\" }, { to = \"paperwork\" }]")
        });
        self.routing_is_sound &= parts.is_some();
        let branch = |part: Field<'a>| {
            self.routing_is_sound &= self.check(&part, &grammar::BRANCH);
            Branch {
                count: self
                    .value_key(&part, "count", Scope::Entity, Bounds::Whole(0, UNLIMITED))
                    .unwrap_or(Expr::Const(1.0)),
                to: self.routing_key(&part, "to").unwrap_or_default(),
                entity_type: part.word("type").and_then(|name| self.names.symbols.find(name)),
            }
        };
        Split { into: parts.into_iter().flatten().map(branch).collect(), join: None }
    }

    fn assembly(&mut self, table: &Field<'a>) -> Assembly {
        let queues = table.get("queue");
        let parts = self.optional(table, "parts", |this, parts| {
            if let Some(stranger) =
                queues.iter().flat_map(Field::entries).find(|queue| !parts.has(queue.key))
            {
                return Err(stranger.unknown_key(
                    "`parts`",
                    parts.node.entries().iter().map(|entry| entry.key.as_str()),
                ));
            }
            let part = |field: &Field<'a>| {
                let count = places(this.fixed(field, Bounds::Whole(1, UNLIMITED))?);
                let limit = queues.clone().and_then(|queue| {
                    if queue.node.is_table() { queue.get(field.key) } else { Some(queue) }
                });
                let queue = limit.as_ref().map_or(Ok(UNLIMITED), |limit| {
                    this.fixed(limit, Bounds::WholeOrUnlimited).map(places)
                })?;
                if let Some(limit) = limit.filter(|_| queue < count) {
                    return Err(limit.problem(
                        format!(
                            "has no room for the {count} of `{}` that an assembly takes",
                            field.key
                        ),
                        format!("raise it to {count} or more"),
                    ));
                }
                Ok(Part { entity_type: this.find_type(field.key, field.key_span)?, count, queue })
            };
            parts
                .map("parts = { seat = 1, leg = 3 }")?
                .iter()
                .map(part)
                .collect::<Checked<Vec<_>>>()
        });
        self.routing_is_sound &= parts.is_some();
        Assembly {
            parts: parts.unwrap_or_default(),
            makes: table.word("makes").and_then(|name| self.names.symbols.find(name)),
        }
    }
}
