//! Making one entity from parts of stated types.

use std::collections::VecDeque;
use std::ops::Range;

use super::entity::EntityId;
use super::fault::Purpose;
use super::{Engine, Event, Fate, NONE, Observer, Outcome};
use crate::model::{Assembly, ElementId, Part, Target, TypeId};

/// The parts that wait, in a bin for each type.
pub struct Bins {
    /// Each entity, with when it came.
    bins: Vec<VecDeque<(EntityId, f64)>>,
    first_gate: usize,
    /// An assembly that has not left yet. No more are made until it has.
    pub product: Option<EntityId>,
}

fn bin_of(assembly: &Assembly, entity_type: TypeId) -> Option<usize> {
    assembly.parts.iter().position(|part| part.entity_type == entity_type)
}

impl Bins {
    pub fn new(assembly: &Assembly, first_gate: usize) -> Self {
        Self { bins: vec![VecDeque::new(); assembly.parts.len()], first_gate, product: None }
    }

    pub fn clear(&mut self) {
        self.bins.iter_mut().for_each(VecDeque::clear);
        self.product = None;
    }

    pub fn gates(&self) -> Range<usize> {
        self.first_gate..self.first_gate + self.bins.len()
    }

    pub fn gate(&self, assembly: &Assembly, entity_type: TypeId) -> Option<usize> {
        Some(self.first_gate + bin_of(assembly, entity_type)?)
    }

    pub fn has_room(&self, assembly: &Assembly, entity_type: TypeId) -> bool {
        bin_of(assembly, entity_type)
            .is_none_or(|bin| self.bins[bin].len() < assembly.parts[bin].queue as usize)
    }

    pub fn missing<'a>(&self, assembly: &'a Assembly) -> impl Iterator<Item = &'a Part> {
        assembly
            .parts
            .iter()
            .zip(&self.bins)
            .filter(|(part, bin)| bin.len() < part.count as usize)
            .map(|(part, _)| part)
    }

    pub fn waiting(&self) -> impl Iterator<Item = (EntityId, f64)> {
        self.bins.iter().flatten().copied()
    }

    /// The parts for one assembly, if they are all there.
    fn take_set(&mut self, assembly: &Assembly) -> Option<Vec<(EntityId, f64)>> {
        if self.product.is_some() || self.missing(assembly).next().is_some() {
            return None;
        }
        let mut parts =
            Vec::with_capacity(assembly.parts.iter().map(|part| part.count as usize).sum());
        for (part, bin) in assembly.parts.iter().zip(&mut self.bins) {
            parts.extend((0..part.count).map_while(|_| bin.pop_front()));
        }
        Some(parts)
    }
}

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    fn bins(&mut self, element: ElementId) -> &mut Bins {
        self.node(element).bins.as_mut().expect("an assemble has bins")
    }

    pub(super) fn add_part(
        &mut self,
        entity: EntityId,
        element: ElementId,
        assembly: &Assembly,
    ) -> Outcome {
        let bin = bin_of(assembly, self.entities[entity].entity_type);
        let bin = bin.ok_or_else(|| {
            self.fault_in(Purpose(element, "parts"), entity, &self.lacks("count", entity))
        })?;
        let now = self.now;
        self.bins(element).bins[bin].push_back((entity, now));
        self.assemble(element, assembly, false)
    }

    /// Makes an assembly if it can. It goes on as its oldest part, with any attributes that only the others had.
    pub(super) fn assemble(
        &mut self,
        element: ElementId,
        assembly: &Assembly,
        product_has_left: bool,
    ) -> Outcome {
        self.bins(element).product.take_if(|_| product_has_left);
        let Some(mut parts) = self.bins(element).take_set(assembly) else { return Ok(()) };
        parts.sort_by_key(|&(part, _)| {
            (self.entities[part].arrived.to_bits(), self.entities[part].number)
        });
        let product = parts[0].0;
        for (part, joined) in parts {
            self.end_wait(part, element, NONE, joined);
            self.absorb(part, element);
            if part != product {
                for index in 0..self.model.attributes.len() {
                    if self.entities.attributes(product)[index].is_nan() {
                        self.entities.assign(
                            product,
                            Target::Attribute(index as u32),
                            self.entities.attributes(part)[index],
                        );
                    }
                }
                self.announce_heir(product, part);
                self.terminate(part, element, Fate::Consumed)?;
            }
        }
        let from = self.entities[product].entity_type;
        if let Some(made) = assembly.makes.filter(|&made| made != from) {
            self.take_type(product, made, element)?;
            if self.entities.is_from_source(product) {
                self.observer
                    .observe(self.now, Event::Retyped { entity: &self.entities[product], from });
            }
        }
        self.bins(element).product = Some(product);
        self.emerge(product, element);
        self.wake(element);
        self.send_on(product, NONE);
        Ok(())
    }
}
