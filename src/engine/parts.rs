//! Entities made of others: loads that are packed and unpacked, and originals that are split and joined.

use super::entity::{EntityId, Origin, Tie};
use super::fault::Purpose;
use super::{Engine, Event, Fate, Leaving, NONE, Observer, Outcome};
use crate::model::{ElementId, Split, UNLIMITED};

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    /// An entity comes to be in an element without entering it.
    pub(super) fn emerge(&mut self, entity: EntityId, element: ElementId) {
        self.node(element).inside += 1;
        self.observer.observe(self.now, Event::Emerged { entity: &self.entities[entity], element });
    }

    /// An entity leaves an element as part of something else.
    pub(super) fn absorb(&mut self, entity: EntityId, element: ElementId) {
        self.leave(entity, element, Leaving::Absorbed);
    }

    pub(super) fn announce_heir(&mut self, heir: EntityId, from: EntityId) {
        let (heir, from) = (&self.entities[heir], self.entities[from].number);
        self.observer.observe(self.now, Event::Inherited { heir, from });
    }

    fn offspring(&mut self, model: EntityId, origin: Origin) -> Outcome<EntityId> {
        let entity = self.entities.copy(model, origin).ok_or_else(|| self.too_many())?;
        self.entities.number(entity);
        Ok(entity)
    }

    /// Makes a load of each group that is large enough or has timed out.
    pub(super) fn pack(&mut self, element: ElementId) -> Outcome {
        while let Some(first) = self.nodes[element].queue.first(0, &self.entities) {
            let mut members = vec![first.stamp.entity];
            self.take_from_queue(element, 0, first, NONE, UNLIMITED, &mut members);
            let load = self.offspring(members[0], Origin::Load)?;
            let arrived = members
                .iter()
                .map(|&member| self.entities[member].arrived)
                .fold(self.now, f64::min);
            (self.entities[load].arrived, self.entities[load].total_wait) = (arrived, 0.0);
            self.announce(load);
            for member in members {
                self.absorb(member, element);
                self.entities.tie(load, Tie::Member, member);
            }
            self.emerge(load, element);
            self.send_on(load, NONE);
        }
        Ok(())
    }

    /// Whatever is not a load just passes through.
    pub(super) fn unpack(&mut self, load: EntityId, element: ElementId) -> Outcome {
        self.end_wait(load, element, NONE, self.now);
        if !self.entities.is_load(load) {
            self.send_on(load, NONE);
            return Ok(());
        }
        self.absorb(load, element);
        let visit = self.entities[load].visit;
        for member in self.unload(load) {
            self.carry_to(member, visit);
            self.assign(&self.model.visit(visit).set, member, element)?;
            self.emerge(member, element);
            self.send_on(member, NONE);
        }
        self.terminate(load, element, Fate::Consumed)
    }

    /// A load's members, who have waited whenever it has.
    fn unload(&mut self, load: EntityId) -> Vec<EntityId> {
        let members = self.entities.untie(load, Tie::Member);
        for &member in &members {
            self.entities[member].total_wait =
                self.grid.add(self.entities[member].total_wait, self.entities[load].total_wait);
        }
        members
    }

    /// Puts an entity at a visit that its load or its parts have reached. It uses its own step there if it has one.
    fn carry_to(&mut self, entity: EntityId, visit: u32) {
        let (element, record) = (self.element_of(visit), &mut self.entities[entity]);
        let step = self.model.step_on_reaching(record.entity_type, record.step, element);
        record.visit = if step > record.step {
            self.model.types[record.entity_type as usize].route[step as usize - 1]
        } else {
            visit
        };
        record.step = step;
    }

    pub(super) fn split(
        &mut self,
        original: EntityId,
        element: ElementId,
        split: &'m Split,
    ) -> Outcome {
        let visit = self.model.visit(self.entities[original].visit);
        self.end_wait(original, element, NONE, self.now);
        self.absorb(original, element);
        let mut parts = 0;
        for branch in &split.into {
            let count = self.count(&branch.count, original, Purpose(element, "into.count"))?;
            self.make_sure_of_room(count as usize)?;
            for _ in 0..count {
                let part = self.offspring(original, Origin::Part { original })?;
                if let Some(new) =
                    branch.entity_type.filter(|&new| new != self.entities[part].entity_type)
                {
                    self.take_type(part, new, element)?;
                }
                self.announce(part);
                self.announce_heir(part, original);
                self.emerge(part, element);
                self.offer(part, NONE, &branch.to);
            }
            parts += count;
        }
        self.release(original, &visit.release);
        self.entities.kin.get_mut(original).parts_out = parts;
        match (parts, split.join) {
            (0, Some(join)) => self.send_original_on(original, join),
            (0, None) => self.terminate(original, element, Fate::Completed),
            _ => Ok(()),
        }
    }

    /// A load that carries any part is unpacked first. Whatever is not a part just passes through.
    pub(super) fn join(&mut self, entity: EntityId, element: ElementId) -> Outcome {
        let (mut first, mut freed) = (Some(entity), Vec::new());
        while let Some(entity) = first.take().or_else(|| freed.pop()) {
            let original_of = |id| match self.entities.kin.get(id).origin {
                Origin::Part { original } => Some(original),
                _ => None,
            };
            if let Some(original) = original_of(entity) {
                self.wait_at_join(entity, original, element)?;
                continue;
            }
            let has_parts = self.entities.with_contents(entity).any(|id| original_of(id).is_some());
            self.end_wait(entity, element, NONE, self.now);
            if !has_parts {
                self.send_on(entity, NONE);
                continue;
            }
            self.absorb(entity, element);
            for member in self.unload(entity).into_iter().rev() {
                self.carry_to(member, self.entities[entity].visit);
                self.emerge(member, element);
                freed.push(member);
            }
            self.terminate(entity, element, Fate::Consumed)?;
        }
        Ok(())
    }

    fn wait_at_join(&mut self, part: EntityId, original: EntityId, element: ElementId) -> Outcome {
        self.entities.waiting.get_mut(part).joined = self.now;
        self.entities.tie(original, Tie::Joined, part);
        let mut leavers = Vec::new();
        self.account_for_part(original, Fate::Completed, &mut leavers)?;
        leavers.into_iter().try_for_each(|(leaver, fate)| self.terminate_all(leaver, element, fate))
    }

    /// One more of an original's parts has reached a join or left the model. After the last, the
    /// original goes on from the join, or is added to `leavers` if it cannot.
    fn account_for_part(
        &mut self,
        original: EntityId,
        fate: Fate,
        leavers: &mut Vec<(EntityId, Fate)>,
    ) -> Outcome {
        let kin = self.entities.kin.get_mut(original);
        kin.parts_out -= 1;
        if matches!(fate, Fate::Lost | Fate::Scrapped) {
            kin.fate = fate;
        }
        if kin.parts_out > 0 {
            return Ok(());
        }
        let worst = std::mem::take(&mut kin.fate);
        let mut join = None;
        for part in self.entities.untie(original, Tie::Joined) {
            // The last part to come is the one that the original's time depended on.
            let record = self.entities[part];
            (self.entities[original].wait, self.entities[original].total_wait) =
                (record.wait, record.total_wait);
            let element = self.element_of(*join.insert(record.visit));
            self.end_wait(part, element, NONE, self.entities.waiting.get(part).joined);
            self.absorb(part, element);
            self.remove(part, element, Fate::Consumed);
        }
        match (join, worst) {
            (Some(join), Fate::Completed) => return self.send_original_on(original, join),
            (None, Fate::Completed) => leavers.push((original, fate)),
            _ => leavers.push((original, worst)),
        }
        Ok(())
    }

    fn send_original_on(&mut self, original: EntityId, join: u32) -> Outcome {
        self.carry_to(original, join);
        let visit = self.model.visit(self.entities[original].visit);
        self.assign(&visit.set, original, visit.element)?;
        self.emerge(original, visit.element);
        self.send_on(original, NONE);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn terminate_with_kin(
        &mut self,
        entity: EntityId,
        element: ElementId,
        fate: Fate,
    ) -> Outcome {
        if self.entities.kin.get(entity).origin == Origin::Source {
            self.remove_inline(entity, element, fate, Origin::Source);
            return Ok(());
        }
        self.terminate_all(entity, element, fate)
    }

    /// Takes an entity out of the model, with those whom it carries or is the last part of.
    #[inline(never)]
    fn terminate_all(&mut self, first: EntityId, element: ElementId, fate: Fate) -> Outcome {
        let (mut first, mut leavers) = (Some((first, fate)), Vec::new());
        while let Some((entity, fate)) = first.take().or_else(|| leavers.pop()) {
            let origin = self.entities.kin.get(entity).origin;
            match origin {
                Origin::Load => leavers
                    .extend(self.unload(entity).into_iter().rev().map(|member| (member, fate))),
                Origin::Part { original } => {
                    self.entities[original].total_wait = self.entities[entity].total_wait
                }
                _ => {}
            }
            self.remove(entity, element, fate);
            if let Origin::Part { original } = origin {
                self.account_for_part(original, fate, &mut leavers)?;
            }
        }
        Ok(())
    }

    fn remove(&mut self, id: EntityId, element: ElementId, fate: Fate) {
        self.remove_inline(id, element, fate, self.entities.kin.get(id).origin);
    }

    #[inline(always)]
    fn remove_inline(&mut self, id: EntityId, element: ElementId, fate: Fate, origin: Origin) {
        let (entity, attributes) = (&self.entities[id], self.entities.attributes(id));
        let is_from_source = origin.is_source();
        self.observer.observe(
            self.now,
            Event::Terminated { entity, attributes, element, fate, is_from_source },
        );
        self.release_all(id);
        if let Origin::Population(source) = origin {
            self.replace_leaver(source);
        }
        self.entities.remove(id);
        self.entities.forget(id);
    }
}
