//! Why a run cannot go on.

use std::fmt;

use super::entity::EntityId;
use super::{Engine, NONE, Observer};
use crate::expr::{Trouble, Variable};
use crate::model::ElementId;
use crate::text;

#[derive(Clone, Debug)]
pub struct Fault {
    pub message: String,
    pub time: f64,
    pub replication: u32,
    pub seed: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "at time {} in replication {} (seed {}): {}",
            text::exact(self.time),
            self.replication,
            self.seed,
            self.message
        )
    }
}

impl std::error::Error for Fault {}

/// The element and the key that a value is worked out for.
#[derive(Clone, Copy)]
pub struct Purpose<'a>(pub ElementId, pub &'a str);

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    #[cold]
    pub fn fault(&self, message: String) -> Box<Fault> {
        Box::new(Fault {
            message,
            time: self.now,
            replication: self.replication,
            seed: self.model.run.seed.clone(),
        })
    }

    /// `complaint` goes on from the name of the value.
    #[cold]
    pub(super) fn fault_in(
        &self,
        Purpose(element, key): Purpose,
        entity: EntityId,
        complaint: &str,
    ) -> Box<Fault> {
        let place = if element == NONE {
            String::new()
        } else {
            format!(" of {}", self.model.describe(element))
        };
        let entity = self.entities.get(entity).filter(|entity| entity.number > 0);
        let whose =
            entity.map_or(String::new(), |entity| format!(", for entity {},", entity.number));
        self.fault(format!("`{key}`{place}{whose} {complaint}"))
    }

    #[cold]
    pub(super) fn out_of_range(
        &self,
        purpose: Purpose,
        entity: EntityId,
        value: f64,
        rule: &str,
    ) -> Box<Fault> {
        self.fault_in(
            purpose,
            entity,
            &format!("is {}, but must be {rule}", self.model.spell(value)),
        )
    }

    #[cold]
    pub(super) fn troubled(
        &self,
        purpose: Purpose,
        entity: EntityId,
        trouble: &Trouble,
    ) -> Box<Fault> {
        let complaint = match trouble {
            Trouble::Unknown(Variable::Attribute(index)) => {
                format!(
                    "reads the attribute `{}`, which was never set; `set` it earlier on the way, or fill in \
                     its cell in the source's table",
                    self.model.attributes[*index as usize].name
                )
            }
            Trouble::Unknown(_) => "reads a value that is not known yet".to_owned(),
            Trouble::NotANumber => {
                "is not a number; look for 0 / 0 or the root of a negative number".to_owned()
            }
            Trouble::NoBranch => self.lacks("value", entity),
            Trouble::Invalid(invalid) => format!("is not a distribution: {invalid}"),
        };
        self.fault_in(purpose, entity, &complaint)
    }

    pub(super) fn lacks(&self, what: &str, entity: EntityId) -> String {
        format!(
            "has no {what} for type `{}`; add one",
            self.model.type_name(self.entities[entity].entity_type)
        )
    }
}
